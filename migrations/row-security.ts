/** The workspace of the current transaction. After a transaction-local setting ends it reads '', not NULL. */
export const CURRENT_WORKSPACE = `nullif(current_setting('tickwork.workspace_id', true), '')`;

/** Confines a table with a `workspace_id` column to the workspace of the transaction, for its owner too. */
export function workspaceTable(table: string, privileges = 'SELECT, INSERT, UPDATE, DELETE', idType = 'uuid'): string {
  return `
    ALTER TABLE ${table} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
    GRANT ${privileges} ON ${table} TO tickwork_workspace;
    CREATE POLICY own_workspace ON ${table} TO tickwork_workspace USING (workspace_id = ${CURRENT_WORKSPACE}::${idType});`;
}

/** Lets sweep passes read these columns, of the rows that meet `condition`, across workspaces. */
export function discoverable(table: string, columns: string, condition = 'true'): string {
  return `
    GRANT SELECT (${columns}) ON ${table} TO tickwork_discovery;
    CREATE POLICY discovery ON ${table} FOR SELECT TO tickwork_discovery USING (${condition});`;
}

/** Opens one of scheduling's or tenancy's own workspace tables to the system door. */
export function openToSystem(table: string): string {
  return `
    GRANT SELECT, INSERT, UPDATE, DELETE ON ${table} TO tickwork_system;
    CREATE POLICY system ON ${table} TO tickwork_system USING (true);`;
}
