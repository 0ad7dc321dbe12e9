import { createHmac } from 'node:crypto';
import express from 'express';

const DAY = 86_400;

class Failure extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly fields = {},
  ) {
    super(message);
  }

  get answer() {
    return {
      status: this.status,
      body: { error: { type: 'invalid_request_error', message: this.message, ...this.fields } },
    };
  }
}

function demand(holds, message, fields = {}, status = 400) {
  if (!holds) throw new Failure(status, message, fields);
}

/**
 * What goes wrong with a request: a status before anything is done, `stored-500` (a 500 that its idempotency key
 * replays), `lost` (done, but never answered) or `hang`.
 */
type Fault = number | 'stored-500' | 'lost' | 'hang';

/** Stripe's API for Checkout and refunds on loopback, by the rules of its documentation. An account is a secret key. */
export async function startStripe(now: () => Date) {
  const seconds = () => Math.floor(now().getTime() / 1000);
  const accounts = new Map();
  let count = 0;
  const newId = (prefix) => `${prefix}_test_${++count}`;

  function sessionOf(account, id) {
    const session = account.sessions.find((one) => one.id === id);
    demand(session, `No such checkout.session: ${id}`, { code: 'resource_missing' }, 404);
    if (session.status === 'open' && session.expires_at <= seconds()) close(session, 'expired');
    return session;
  }

  const close = (session, status) => Object.assign(session, { status, url: null });

  function createSession(account, { line_items: lines, mode, expires_at, metadata, client_reference_id, success_url }) {
    demand(mode === 'payment' && URL.canParse(success_url), 'Invalid mode or success_url');
    demand(lines.length <= 100, 'You can have at most 100 line items');
    demand(
      lines.every(({ quantity, price_data }) => quantity <= 999_999 && /^\d+$/.test(price_data.unit_amount)),
      'Invalid quantity or unit_amount',
    );
    demand(
      expires_at >= seconds() + 1800 && expires_at <= seconds() + DAY,
      'expires_at must be 30 minutes to 24 hours away',
    );
    const { currency } = lines[0].price_data;
    const total = lines.reduce((sum, line) => sum + line.quantity * line.price_data.unit_amount, 0);
    demand(total === 0 || total >= 50, 'The total must be at least 50 cents', { code: 'amount_too_small' });
    demand(total <= 99_999_999, 'The total is too large', { code: 'amount_too_large' });
    demand(currency !== 'isk' || total % 100 === 0, 'ISK has no fractions');
    const id = newId('cs');
    const session = { id, object: 'checkout.session', status: 'open', payment_status: 'unpaid', payment_intent: null };
    Object.assign(session, { amount_total: total, currency, metadata, client_reference_id, expires_at: +expires_at });
    account.sessions.push(Object.assign(session, { url: `https://checkout.example/${id}` }));
    return session;
  }

  function createRefund(account, { payment_intent, amount, metadata = {} }) {
    const intent = account.intents.get(payment_intent);
    demand(intent, 'No such payment_intent', { code: 'resource_missing', param: 'payment_intent' });
    demand(!intent.disputed, 'This charge has been charged back', { code: 'charge_disputed' });
    const standing = refundsOf(account, payment_intent).filter(
      ({ status }) => !['failed', 'canceled'].includes(status),
    );
    const left = standing.reduce((rest, refund) => rest - refund.amount, intent.amount);
    demand(left > 0, 'This charge has already been refunded', { code: 'charge_already_refunded' });
    const refund = { id: newId('re'), object: 'refund', payment_intent, metadata, status: account.refundStatus };
    account.refunds.unshift(Object.assign(refund, { amount: Number(amount ?? left) }));
    return refund;
  }

  const refundsOf = (account, intent) => account.refunds.filter((refund) => refund.payment_intent === intent);

  function attempt(work) {
    try {
      return { status: 200, body: structuredClone(work()) };
    } catch (error) {
      if (error instanceof Failure) return error.answer;
      throw error;
    }
  }

  const route = (work) => (request, response) => {
    const send = ({ status, body }) => response.status(status).set('Request-Id', newId('req')).json(body);
    const secretKey = request.get('authorization').replace('Bearer ', '');
    const account = accounts.get(secretKey);
    if (!account) return send(new Failure(401, `Invalid API Key provided: ${secretKey}`).answer);
    account.requests.push({ line: `${request.method} ${request.path}`, headers: request.headers, body: request.body });

    const fault: Fault = account.outage ?? account.faults[request.method].shift();
    if (fault === 'hang') return;
    if (typeof fault === 'number')
      return send(new Failure(fault, `Fault with ${secretKey}`, { type: 'api_error' }).answer);

    const key = request.method === 'POST' && request.get('idempotency-key');
    const parameters = JSON.stringify([request.path, request.body]);
    let kept = account.keys.get(key);
    if (key && kept?.at > seconds() - DAY) {
      if (kept.parameters !== parameters)
        return send(new Failure(400, 'Key reused', { type: 'idempotency_error' }).answer);
      response.set('Idempotent-Replayed', 'true');
    } else {
      const failed = fault === 'stored-500' && new Failure(500, 'Something went wrong', { type: 'api_error' }).answer;
      kept = { at: seconds(), parameters, ...(failed || attempt(() => work(account, request))) };
      if (key) account.keys.set(key, kept);
    }
    return fault === 'lost' ? request.socket.destroy() : send(kept);
  };

  const app = express()
    .set('query parser', 'extended')
    .use(express.urlencoded({ extended: true }))
    .post(
      '/v1/checkout/sessions',
      route((account, { body }) => createSession(account, body)),
    )
    .get(
      '/v1/checkout/sessions/:id',
      route((account, { params, query }) => {
        const session = sessionOf(account, params.id);
        const intent = query.expand?.includes('payment_intent') && account.intents.get(session.payment_intent);
        return { ...session, ...(intent && { payment_intent: intent }) };
      }),
    )
    .post(
      '/v1/checkout/sessions/:id/expire',
      route((account, { params }) => {
        const session = sessionOf(account, params.id);
        demand(session.status === 'open', 'Only an open session can be expired');
        return close(session, 'expired');
      }),
    )
    .post(
      '/v1/refunds',
      route((account, { body }) => createRefund(account, body)),
    )
    .get(
      '/v1/refunds',
      route((account, { query }) => ({
        object: 'list',
        has_more: false,
        data: refundsOf(account, query.payment_intent),
      })),
    );
  const server = await new Promise((resolve) => {
    const listening = app.listen(0, '127.0.0.1', () => resolve(listening));
  });

  const event = (type, object) => ({
    id: newId('evt'),
    object: 'event',
    type,
    data: { object: structuredClone(object) },
  });

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    event,

    /** A request as Stripe sends it to an endpoint. */
    signed(told, secret, age = 0) {
      const [body, time] = [JSON.stringify(told, null, 2), seconds() - age];
      const signature = createHmac('sha256', secret).update(`${time}.${body}`).digest('hex');
      return [body, { 'stripe-signature': `t=${time},v1=${signature}` }];
    },

    newAccount() {
      const account = {
        credentials: { secretKey: newId('sk').padEnd(40, 'k'), webhookSecret: newId('whsec').padEnd(40, 'w') },
        ...{ sessions: [], intents: new Map(), refunds: [], keys: new Map(), requests: [] },
        refundStatus: 'succeeded',
        outage: undefined as Fault | undefined,
        faults: { GET: [] as Fault[], POST: [] as Fault[] },

        /** The customer finishes the page. Answers with the event, which is not sent. */
        pay(id, { delayed = false } = {}) {
          const session = sessionOf(account, id);
          demand(session.status === 'open', 'The customer finds the page closed');
          close(session, 'complete').payment_status = delayed ? 'unpaid' : 'paid';
          if (session.amount_total === 0) session.payment_status = 'no_payment_required';
          else {
            const intent = {
              id: newId('pi'),
              amount: session.amount_total,
              status: delayed ? 'processing' : 'succeeded',
            };
            account.intents.set((session.payment_intent = intent.id), intent);
          }
          return event('checkout.session.completed', session);
        },

        /** The bank decides on a delayed payment. */
        settle(id, succeeds) {
          const session = sessionOf(account, id);
          account.intents.get(session.payment_intent).status = succeeds ? 'succeeded' : 'requires_payment_method';
          if (succeeds) session.payment_status = 'paid';
          return event(`checkout.session.async_payment_${succeeds ? 'succeeded' : 'failed'}`, session);
        },

        refundInDashboard: (payment_intent, amount) => createRefund(account, { payment_intent, amount }),
      };
      accounts.set(account.credentials.secretKey, account);
      return account;
    },

    async stop() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

/** Makes a request to anything but loopback fail before it is sent. Answers with the function that undoes it. */
export function keepToLoopback() {
  const { fetch } = globalThis;
  globalThis.fetch = (url, init) =>
    new URL(url).hostname === '127.0.0.1' ? fetch(url, init) : Promise.reject(new Error(`Not on loopback: ${url}`));
  return () => (globalThis.fetch = fetch);
}
