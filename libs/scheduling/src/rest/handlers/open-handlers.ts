import { Injectable } from '@nestjs/common';
import { InvalidInput, Refusal, suggest } from '#foundation';
import { shortText } from '../../checks.js';
import { HandlerRegistry } from '../../handlers/handler-registry.js';

/** A workspace's key reads all of its schedules and runs, but changes only those of handlers that are open to REST. */
@Injectable()
export class OpenHandlers {
  constructor(private readonly registry: HandlerRegistry) {}

  /** For a name that the caller typed. */
  choose(value: unknown): string {
    const name = shortText(value, 'handler');
    if (!this.registry.find(name)) {
      const open = this.registry.all().flatMap((handler) => (handler.openToRest ? handler.name : []));
      throw new InvalidInput('handler', `${name} is not known${suggest(name, open)}`);
    }
    this.require(name);
    return name;
  }

  require(name: string): void {
    if (!this.registry.find(name)?.openToRest) {
      throw new Refusal(403, `The handler ${name} is not open to REST: its work is managed through its own records`);
    }
  }
}
