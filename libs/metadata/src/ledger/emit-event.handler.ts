import { Transform, Type } from 'class-transformer';
import { Allow, ValidateBy } from 'class-validator';
import { RunHandler, type RunBatch } from 'tickwork/scheduling';
import { Satisfies } from '#foundation';
import { isEventType, isReserved, RESERVED_SUBJECTS } from './event-types.js';
import { Ledger } from './ledger.js';

export class EventToEmit {
  @Satisfies(isEventType, 'must be 1 to 200 letters, digits, dots, colons, dashes or underscores, such as report.due')
  @ValidateBy(
    { name: 'notReserved', validator: { validate: (type) => !isEventType(type) || !isReserved(type) } },
    {
      message: `is reserved: it must not start with ${RESERVED_SUBJECTS.map((subject) => `"${subject}."`).join(', ')}`,
    },
  )
  type!: string;

  // Taken as it came: a transformed copy would lose keys such as "constructor".
  @Allow()
  @Type(() => Boolean)
  @Transform(({ obj }: { obj: EventToEmit }) => obj.data)
  data?: unknown;
}

@RunHandler('metadata.emit-event', { payload: EventToEmit, openToRest: true })
export class EmitEventHandler {
  constructor(private readonly ledger: Ledger) {}

  async handleBatch({ tx, runs }: RunBatch<EventToEmit>): Promise<void> {
    await this.ledger.append(
      tx,
      runs.map(({ payload }) => ({ type: payload.type, data: payload.data })),
    );
  }
}
