import type { INestApplication } from '@nestjs/common';
import { SwaggerModule, type DocumentBuilder, type OpenAPIObject } from '@nestjs/swagger';
import { IDEMPOTENCY_HEADER, MAX_KEY_LENGTH } from '../idempotency/keyed-request.js';
import { SECURITY_SCHEMES } from './access.js';
import { PROBLEM_TYPE } from './problems.js';

const text = { type: 'string' };

const PROBLEM = {
  type: 'object',
  required: ['type', 'title', 'status', 'detail'],
  properties: {
    type: text,
    title: text,
    status: { type: 'integer' },
    detail: text,
    errors: { type: 'array', items: { type: 'object', properties: { field: text, message: text } } },
  },
};

/** The app's OpenAPI document, with what all routes share: keys, problem documents and `Idempotency-Key`. */
export function describeRoutes(app: INestApplication, builder: DocumentBuilder): OpenAPIObject {
  const bearer = { type: 'http', bearerFormat: 'key' } as const;
  builder.addBearerAuth({ ...bearer, description: `A workspace's API key.` }, SECURITY_SCHEMES.workspace);
  builder.addBearerAuth({ ...bearer, description: 'TICKWORK_ADMIN_KEY.' }, SECURITY_SCHEMES.admin);
  const document = SwaggerModule.createDocument(app, builder.build());
  document.components = { ...document.components, schemas: { ...document.components?.schemas, Problem: PROBLEM } };

  for (const { get, post, put, patch, delete: remove } of Object.values(document.paths)) {
    for (const operation of [get, post, put, patch, remove].filter((given) => given !== undefined)) {
      operation.responses.default = {
        description: 'A problem document (RFC 9457).',
        content: { [PROBLEM_TYPE]: { schema: { $ref: '#/components/schemas/Problem' } } },
      };
    }
    if (!post?.security) continue;
    (post.parameters ??= []).push({
      name: IDEMPOTENCY_HEADER,
      in: 'header',
      description: 'Sent again within 24 hours with the same request, it gets the first answer and changes nothing.',
      schema: { type: 'string', minLength: 1, maxLength: MAX_KEY_LENGTH },
    });
  }
  return document;
}
