import { Injectable } from '@nestjs/common';
import { Transport, WINDOW, type Lane, type Room, type RunMessage } from '../queues/transport.js';

/** Stands where Redis would. */
@Injectable()
export class MemoryTransport extends Transport {
  private messages: RunMessage[] = [];

  async room(): Promise<Room> {
    const left = (lane: Lane): number =>
      Math.max(0, WINDOW - this.messages.filter((message) => message.lane === lane).length);
    return { express: left('express'), bulk: left('bulk'), sweeps: left('sweeps') };
  }

  async publish(messages: RunMessage[]): Promise<void> {
    this.messages.push(...messages);
  }

  /** Express messages come first, as they do from BullMQ. */
  takeAll(): RunMessage[] {
    const { messages } = this;
    this.messages = [];
    return messages.sort((a, b) => Number(a.lane === 'bulk') - Number(b.lane === 'bulk'));
  }
}
