import { CURRENT_WORKSPACE, workspaceTable } from '../row-security.js';
import { sqlMigration } from '../sql-migration.js';

const WORKSPACE = `workspace_id uuid NOT NULL DEFAULT ${CURRENT_WORKSPACE}::uuid`;

// A trigger keeps its plans, and one made while the journal was empty must not scan it once it is large.
const TRIGGER = `RETURNS trigger LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off`;

export const journal = sqlMigration(
  'Journal1798762000000',
  `CREATE SCHEMA books;
  GRANT USAGE ON SCHEMA books TO tickwork_workspace;
  CREATE DOMAIN books.amount AS bigint CHECK (VALUE BETWEEN 0 AND 999999999999999);

  CREATE TABLE books.accounts (
    ${WORKSPACE} REFERENCES tenancy.workspaces,
    id uuid NOT NULL,
    code text COLLATE "C" NOT NULL,
    name text NOT NULL,
    type text NOT NULL CHECK (type IN ('asset', 'liability', 'equity', 'revenue', 'expense')),
    role text,
    PRIMARY KEY (workspace_id, id),
    CONSTRAINT one_account_per_code UNIQUE (workspace_id, code),
    UNIQUE (workspace_id, role)
  );
  ${workspaceTable('books.accounts', 'SELECT, INSERT, UPDATE (code, name)')}

  CREATE TABLE books.closings (
    ${WORKSPACE} PRIMARY KEY REFERENCES tenancy.workspaces,
    open_from date NOT NULL -- every earlier day is closed
  );
  ${workspaceTable('books.closings')}

  CREATE TABLE books.journal_entries (
    ${WORKSPACE},
    id uuid NOT NULL,
    date date NOT NULL,
    currency text COLLATE "C" NOT NULL,
    memo text NOT NULL,
    source_type text NOT NULL,
    source_id text COLLATE "C" NOT NULL,
    reverses uuid,
    posted_at timestamptz NOT NULL,
    PRIMARY KEY (workspace_id, id),
    FOREIGN KEY (workspace_id, reverses) REFERENCES books.journal_entries
  );
  CREATE INDEX entries_by_source ON books.journal_entries (source_id, workspace_id);
  CREATE UNIQUE INDEX one_reversal_per_entry ON books.journal_entries (reverses, workspace_id) WHERE reverses IS NOT NULL;
  ${workspaceTable('books.journal_entries', 'SELECT, INSERT')}

  -- check_lines does the work of foreign keys, once a statement. Neither entries nor accounts can be deleted.
  CREATE TABLE books.journal_lines (
    ${WORKSPACE},
    entry_id uuid NOT NULL,
    account_id uuid NOT NULL,
    amount bigint NOT NULL CHECK (abs(amount) BETWEEN 1 AND 999999999999999), -- a debit is positive
    date date NOT NULL,
    position smallint NOT NULL,
    currency text COLLATE "C" NOT NULL,
    PRIMARY KEY (entry_id, position, workspace_id)
  );
  CREATE INDEX lines_by_account ON books.journal_lines (workspace_id, account_id, currency, date, entry_id, position)
    INCLUDE (amount);
  ${workspaceTable('books.journal_lines', 'SELECT, INSERT')}

  -- Postings share this lock, and a close takes it alone.
  CREATE FUNCTION books.posting_lock(workspace uuid) RETURNS bigint LANGUAGE sql IMMUTABLE
    RETURN hashtextextended('books.posting ' || workspace::text, 0);

  CREATE FUNCTION books.check_entries() ${TRIGGER} AS $$
  DECLARE
    posting record;
    first_open date;
  BEGIN
    IF EXISTS (SELECT FROM added WHERE (
      SELECT true FROM books.journal_lines WHERE entry_id = added.id AND position = 1 AND workspace_id = added.workspace_id) IS NULL)
    THEN
      RAISE check_violation USING MESSAGE = 'A journal entry needs its lines, in the same statement';
    END IF;
    FOR posting IN SELECT workspace_id, min(date) AS date FROM added GROUP BY workspace_id LOOP
      PERFORM pg_advisory_xact_lock_shared(books.posting_lock(posting.workspace_id));
      SELECT open_from INTO first_open FROM books.closings WHERE workspace_id = posting.workspace_id;
      IF posting.date < first_open THEN
        RAISE check_violation USING MESSAGE = 'The period is closed', CONSTRAINT = 'period_is_open',
          DETAIL = to_char(posting.date, 'YYYY-MM-DD');
      END IF;
    END LOOP;
    RETURN NULL;
  END $$;
  CREATE TRIGGER check_entries AFTER INSERT ON books.journal_entries REFERENCING NEW TABLE AS added
    FOR EACH STATEMENT EXECUTE FUNCTION books.check_entries();

  -- An entry's lines must include its first, so the primary key refuses any that come later.
  CREATE FUNCTION books.check_lines() ${TRIGGER} AS $$
  BEGIN
    IF EXISTS (
      SELECT FROM added GROUP BY workspace_id, entry_id, date, currency
      HAVING sum(amount) <> 0 OR min(position) <> 1 OR (
        SELECT entry.date = added.date AND entry.currency = added.currency FROM books.journal_entries entry
        WHERE entry.workspace_id = added.workspace_id AND entry.id = added.entry_id) IS NOT TRUE)
    THEN
      RAISE check_violation USING MESSAGE = 'The lines of a journal entry must balance, and be posted with it';
    END IF;
    IF EXISTS (
      SELECT FROM added GROUP BY workspace_id, account_id
      HAVING (SELECT true FROM books.accounts WHERE workspace_id = added.workspace_id AND id = added.account_id) IS NULL)
    THEN
      RAISE foreign_key_violation USING MESSAGE = 'A journal line must name an account of its workspace';
    END IF;
    RETURN NULL;
  END $$;
  CREATE TRIGGER check_lines AFTER INSERT ON books.journal_lines REFERENCING NEW TABLE AS added
    FOR EACH STATEMENT EXECUTE FUNCTION books.check_lines();

  CREATE FUNCTION books.refuse_change() ${TRIGGER} AS $$
  BEGIN
    RAISE restrict_violation USING MESSAGE = 'A posted journal entry cannot be changed: reverse it';
  END $$;
  CREATE TRIGGER refuse_change BEFORE UPDATE OR DELETE OR TRUNCATE ON books.journal_entries
    FOR EACH STATEMENT EXECUTE FUNCTION books.refuse_change();
  CREATE TRIGGER refuse_change BEFORE UPDATE OR DELETE OR TRUNCATE ON books.journal_lines
    FOR EACH STATEMENT EXECUTE FUNCTION books.refuse_change();

  CREATE TABLE books.recurring_entries (
    ${WORKSPACE} REFERENCES tenancy.workspaces,
    id uuid NOT NULL,
    memo text NOT NULL,
    currency text NOT NULL,
    lines jsonb NOT NULL, -- [{accountId, debit}], where a credit is negative
    timing jsonb NOT NULL,
    time_zone text NOT NULL,
    auto_reverse boolean NOT NULL,
    schedule_id uuid NOT NULL,
    created_at timestamptz NOT NULL,
    stopped_at timestamptz,
    PRIMARY KEY (workspace_id, id)
  );
  ${workspaceTable('books.recurring_entries', 'SELECT, INSERT, UPDATE (stopped_at)')}

  CREATE TABLE books.spreads (
    ${WORKSPACE},
    id uuid NOT NULL,
    memo text NOT NULL,
    currency text NOT NULL,
    amount books.amount NOT NULL,
    debit_account_id uuid NOT NULL,
    credit_account_id uuid NOT NULL,
    first_month date NOT NULL,
    months integer NOT NULL,
    posted_months integer NOT NULL DEFAULT 0 CHECK (posted_months BETWEEN 0 AND months),
    time_zone text NOT NULL,
    schedule_id uuid NOT NULL,
    created_at timestamptz NOT NULL,
    stopped_at timestamptz,
    PRIMARY KEY (workspace_id, id),
    FOREIGN KEY (workspace_id, debit_account_id) REFERENCES books.accounts,
    FOREIGN KEY (workspace_id, credit_account_id) REFERENCES books.accounts
  );
  ${workspaceTable('books.spreads', 'SELECT, INSERT, UPDATE (posted_months, stopped_at)')}`,
);
