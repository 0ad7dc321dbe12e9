/** A workspace with little due goes express, past the backlogs in the bulk lane. Sweeps have a queue to themselves. */
export type Lane = 'express' | 'bulk' | 'sweeps';

export const RUNS_PER_MESSAGE = 200;

/** The most messages that wait in a lane. The rest of a backlog stays in PostgreSQL. */
export const WINDOW = 16;

/** Holds ids only: losing, repeating or replaying one changes nothing that PostgreSQL does not allow. */
export interface RunMessage {
  handler: string;
  lane: Lane;
  runs: [workspaceId: string, runIds: string[]][];
  /** More was due than the window had room for. */
  more: boolean;
}

/** How many more messages each lane takes. */
export type Room = Record<Lane, number>;

export abstract class Transport {
  abstract room(): Promise<Room>;
  abstract publish(messages: RunMessage[]): Promise<void>;
}
