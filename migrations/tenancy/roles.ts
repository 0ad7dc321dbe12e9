import { sqlMigration } from '../sql-migration.js';

export const roles = sqlMigration(
  'Roles1798761600000',
  `DO $$
  DECLARE
    door text;
  BEGIN
    FOREACH door IN ARRAY ARRAY['tickwork_workspace', 'tickwork_discovery', 'tickwork_system'] LOOP
      -- Roles belong to the cluster, so another database's migration may have made them, or be making them now.
      BEGIN
        IF to_regrole(door) IS NULL THEN
          EXECUTE format('CREATE ROLE %I NOLOGIN NOINHERIT', door);
        END IF;
      EXCEPTION WHEN duplicate_object OR unique_violation THEN NULL;
      END;
      IF EXISTS (SELECT FROM pg_roles WHERE rolname = door AND (rolsuper OR rolbypassrls)) THEN
        RAISE EXCEPTION 'The role % must not bypass row-level security', door;
      END IF;
      BEGIN
        EXECUTE format('SET LOCAL ROLE %I; RESET ROLE', door);
      EXCEPTION WHEN insufficient_privilege THEN
        EXECUTE format('GRANT %I TO CURRENT_USER', door);
      END;
    END LOOP;
  END $$`,
);
