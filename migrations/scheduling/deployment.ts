import { sqlMigration } from '../sql-migration.js';

export const deployment = sqlMigration(
  'Deployment1798761730000',
  `CREATE TABLE tickwork.deployment (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    name text NOT NULL,
    recorded_at timestamptz NOT NULL
  );
  GRANT SELECT, INSERT ON tickwork.deployment TO tickwork_system`,
);
