import { ProviderDown, ProviderRefused, ProvidesPayments } from 'tickwork/orders';

/** A provider that remembers no refund's idempotency key, so a second refund really pays twice. */
@ProvidesPayments('memory')
export class MemoryProvider {
  sessions = new Map();
  refunds = [];
  /** The workspaces for which it is down. */
  down = new Set();
  calls = [];
  refundState = 'succeeded';
  /** Runs after a call has had its effect, and before its answer arrives. */
  onAnswer: (call: string, answer: unknown) => unknown = () => {};

  async account(tx) {
    const [{ id: workspaceId }] = await tx.query('SELECT tickwork.current_workspace() AS id');
    const call = (name, effect) => async (argument) => {
      this.calls.push(name);
      if (this.down.has(workspaceId)) throw new ProviderDown('connection refused');
      const answer = structuredClone(effect(argument));
      await this.onAnswer(name, answer);
      return answer;
    };
    return {
      createSession: call('createSession', ({ paymentId: id, amount, currency }) => {
        if (amount < 50) throw new ProviderRefused('the amount is too small');
        if (!this.sessions.has(id)) this.sessions.set(id, { id, state: 'open', amount, currency });
        return { ...this.sessions.get(id), url: `https://pay.example/${id}` };
      }),
      lookUpSession: call('lookUpSession', (id) => this.sessions.get(id)),
      expireSession: call('expireSession', (id) => this.move(id, { state: 'expired' })),
      findRefund: call('findRefund', ({ sessionId }) => this.refundsOf(sessionId)[0]),
      refund: call('refund', ({ sessionId, amount }) => {
        if (this.refundState === 'refused') throw new ProviderRefused('it is disputed');
        this.refunds.push({ id: `re-${this.refunds.length}`, sessionId, amount, state: this.refundState });
        return this.refunds.at(-1);
      }),
    };
  }

  /** The customer pays, if the session is still open. A session has its payment's id. */
  pay({ id }, change = {}) {
    return this.move(id, { state: 'paid', reference: `charge-${id}`, ...change });
  }

  refundsOf(id) {
    return this.refunds.filter(({ sessionId }) => sessionId === id);
  }

  private move(id, change) {
    const session = this.sessions.get(id);
    if (session.state === 'open') Object.assign(session, change);
    return { ...session };
  }
}
