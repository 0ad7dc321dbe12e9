import type { INestApplication } from '@nestjs/common';
import { DocumentBuilder, SwaggerModule } from '@nestjs/swagger';
import { describeRoutes } from 'tickwork/tenancy';

export function mountApiDocs(app: INestApplication): void {
  const about = new DocumentBuilder()
    .setTitle('Tickwork')
    .setDescription('Timed background work for multi-tenant products.')
    .setVersion('v1');
  SwaggerModule.setup('docs', app, () => describeRoutes(app, about), {
    jsonDocumentUrl: 'openapi.json',
    raw: ['json'],
    customSiteTitle: 'Tickwork API',
    // By default the page sends the document's address to an outside validator.
    swaggerOptions: { validatorUrl: null },
  });
}
