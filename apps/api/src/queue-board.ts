import { createBullBoard } from '@bull-board/api';
import { BullMQAdapter } from '@bull-board/api/bullMQAdapter';
import { ExpressAdapter } from '@bull-board/express';
import type { INestApplication } from '@nestjs/common';
import type { RequestHandler } from 'express';
import { Queues } from 'tickwork/scheduling';
import { AdminKey } from 'tickwork/tenancy';
import { Refusal } from '#foundation';

const PATH = '/admin/queues';

/** Bull Board, read-only: runs are retried and cancelled through their rows, never through their messages. */
export function mountQueueBoard(app: INestApplication): void {
  const queues = app.get(Queues);
  const serverAdapter = new ExpressAdapter().setBasePath(PATH);
  createBullBoard({
    serverAdapter,
    queues: queues.all.map((queue) => new BullMQAdapter(queue, { readOnlyMode: true })),
    options: { uiConfig: { boardTitle: 'Tickwork queues' } },
  });

  const restrict: RequestHandler = async (request, response, next) => {
    // The board's page links fonts from outside.
    response.setHeader('Content-Security-Policy', `default-src 'self' 'unsafe-inline' data:; frame-ancestors 'none'`);
    if (!['GET', 'HEAD'].includes(request.method)) throw new Refusal(403, 'The queues can only be looked at');
    if (request.path.startsWith('/api/') && !(await queues.isReachable())) {
      throw new Refusal(503, 'Redis cannot be reached');
    }
    next();
  };
  app.use(PATH, app.get(AdminKey).guardPages, restrict, serverAdapter.getRouter());
}
