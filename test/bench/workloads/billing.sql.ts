/** Workspaces take turns, so that the peer's transactions wait for each other's locks as little as they can. */
export const SUBSCRIPTIONS_IN_TURNS = `
  SELECT workspace_id::text AS "workspaceId", id::text FROM books.subscriptions
  ORDER BY row_number() OVER (PARTITION BY workspace_id), workspace_id LIMIT $1`;

/** Cheap enough to poll. `OUTCOME` checks the invoices themselves. */
export const ISSUED = `SELECT coalesce(sum(last), 0)::int AS count FROM books.counters WHERE series = 'invoice'`;

/** Each invoice must have the total that its line gives, with 19% tax, an entry for that total, and one event. */
export const OUTCOME = `
  WITH posted AS (
    SELECT entry_id, sum(amount) FILTER (WHERE amount > 0) AS debit, sum(amount) AS balance
    FROM books.journal_lines GROUP BY entry_id),
  announced AS (
    SELECT (data ->> 'invoiceId')::uuid AS id, count(*) AS times FROM metadata.events
    WHERE type = 'invoice.issued' GROUP BY 1)
  SELECT count(*)::int AS invoices, count(DISTINCT s.id)::int AS subscriptions,
    count(*) FILTER (WHERE i.state = 'issued' AND debit = i.total AND balance = 0 AND times = 1
      AND s.billed_through = i.period_end
      AND i.total = round((plan #>> '{terms,0,lines,0,quantity}')::int * (plan #>> '{terms,0,lines,0,unitAmount}')::int * 1.19)
    )::int AS "rightInvoices",
    (SELECT count(*)::int FROM books.journal_entries) AS entries,
    (SELECT sum(times)::int FROM announced) AS events,
    (SELECT count(*)::int FROM (
      SELECT FROM books.invoices GROUP BY workspace_id
      HAVING min(number) <> 1 OR max(number) <> count(*) OR count(DISTINCT number) <> count(*)) gaps) AS "workspacesWithGaps"
  FROM books.invoices i
  JOIN books.subscriptions s ON s.id = i.subscription_id
  LEFT JOIN posted USING (entry_id)
  LEFT JOIN announced ON announced.id = i.id`;
