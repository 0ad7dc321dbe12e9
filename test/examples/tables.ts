export const REMINDERS = `
  CREATE TABLE public.reminders (
    workspace_id text NOT NULL DEFAULT tickwork.current_workspace(),
    contract_id text NOT NULL,
    due_at timestamptz NOT NULL
  );
  ALTER TABLE reminders ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
  CREATE POLICY own ON reminders TO tickwork_workspace USING (workspace_id = tickwork.current_workspace());
  GRANT SELECT, INSERT, UPDATE, DELETE ON reminders TO tickwork_workspace;
`;

const like = (table: string, columns: string) =>
  REMINDERS.replaceAll('reminders', table).replace(/contract_id.*\n.*NOT NULL/, columns);

export const TABLES = [
  REMINDERS,
  like('contracts', 'id text NOT NULL'),
  like('users', 'id text NOT NULL, email text NOT NULL'),
  like('digests', 'user_id text NOT NULL, week_of timestamptz NOT NULL, message_id text NOT NULL'),
].join('');
