import { Injectable, Logger } from '@nestjs/common';
import { Doors } from 'tickwork/tenancy';
import { Clock, describeError, MINUTE, SECOND } from '#foundation';
import { backoffAfter } from '../../handlers/policies.js';
import { EngineSettings } from '../../options.js';
import { raiseCauses } from '../causes.js';
import { NoticeSettings } from '../notice-options.js';
import { toNotice } from '../notice.js';
import type { Channel } from './channel.js';
import {
  claimDelivery,
  DELIVERY_FAILED,
  finishDelivery,
  postponeDelivery,
  type ChannelName,
  type Delivery,
} from './deliveries.sql.js';
import { emailChannel } from './email-channel.js';
import { slackChannel, webhookChannel } from './http-channels.js';
import { logChannel } from './log-channel.js';

const BACKOFF = { first: 10 * SECOND, max: 15 * MINUTE };
const FAILURES_BEFORE_NOTICE = 5;
const MESSAGES_IN_A_TURN = 100;

/** Longer than any attempt. A message whose sender was killed goes again after this. */
const CLAIM_TIME = 2 * MINUTE;

/** Sends the queued messages, on each channel apart, with no database connection held meanwhile. */
@Injectable()
export class Courier {
  private readonly logger = new Logger('Notices');
  private readonly channels: Channel[] = [logChannel()];
  private readonly turns = new Map<ChannelName, Promise<void>>();
  private isStopping = false;

  constructor(
    private readonly doors: Doors,
    private readonly clock: Clock,
    private readonly engine: EngineSettings,
    { webhookUrl, slackUrl, email, timeout }: NoticeSettings,
  ) {
    if (webhookUrl) this.channels.push(webhookChannel(webhookUrl, timeout));
    if (slackUrl) this.channels.push(slackChannel(slackUrl, timeout));
    if (email) this.channels.push(emailChannel(email, timeout));
  }

  channelNames(): ChannelName[] {
    return this.channels.map(({ name }) => name);
  }

  /** Never rejects. A channel that is still busy from an earlier call goes on with that turn. */
  async deliver(names: ChannelName[]): Promise<void> {
    for (const channel of this.channels) {
      const { name } = channel;
      if (!names.includes(name) || this.turns.has(name)) continue;
      const turn = this.takeTurn(channel)
        .catch((error: unknown) => this.logger.warn(`Could not deliver notices by ${name}: ${describeError(error)}`))
        .finally(() => this.turns.delete(name));
      this.turns.set(name, turn);
    }
    await Promise.all(this.turns.values());
  }

  /** Waits for the messages that are on their way, and starts no more. */
  async stop(): Promise<void> {
    this.isStopping = true;
    await Promise.all(this.turns.values());
  }

  private async takeTurn(channel: Channel): Promise<void> {
    for (let sent = 0; sent < MESSAGES_IN_A_TURN && !this.isStopping; sent++) {
      const delivery = await this.doors.system((tx) =>
        claimDelivery(tx, channel.name, this.clock.now(), this.after(CLAIM_TIME)),
      );
      if (!delivery) return;
      const id = `${delivery.id}.${delivery.announcements}`;
      try {
        await channel.send({ id, deployment: this.engine.deployment, notice: toNotice(delivery) });
      } catch (error) {
        return this.postpone(delivery, describeError(error, 500));
      }
      await this.doors.system((tx) => finishDelivery(tx, delivery));
    }
  }

  private async postpone(delivery: Delivery, reason: string): Promise<void> {
    const { id, kind, channel, attempts } = delivery;
    const message = `Notice ${id} could not be sent by ${channel}: ${reason}. It will be tried again.`;
    this.logger.warn(message);
    await this.doors.system(async (tx) => {
      const isOurs = await postponeDelivery(tx, delivery, this.after(backoffAfter(attempts, BACKOFF)));
      // Two broken channels must not keep each other's notices open.
      if (!isOurs || attempts < FAILURES_BEFORE_NOTICE || kind === DELIVERY_FAILED) return;
      await raiseCauses(tx, [{ kind: DELIVERY_FAILED, subject: channel, ref: id, message }], this.clock.now());
    });
  }

  private after(ms: number): Date {
    return new Date(Number(this.clock.now()) + ms);
  }
}
