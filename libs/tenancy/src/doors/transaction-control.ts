const MAY_END = /\b(COMMIT|END|ABORT|ROLLBACK|PREPARE)\b/i;
const ENDS = /(^|;)\s*(COMMIT|END|ABORT|PREPARE\s+TRANSACTION|ROLLBACK(?!\s+((WORK|TRANSACTION)\s+)?TO\b))\b/i;

const COMMENT = /--[^\n\r]*|\/\*[^]*?\*\//;
const QUOTED = /\bE'(?:[^'\\]|\\[^]|'')*'|'[^']*'|"[^"]*"|(?<![\w$])(\$(?:[A-Z_]\w*)?\$)[^]*?\1/;
const NOT_CODE = new RegExp(`${COMMENT.source}|${QUOTED.source}`, 'gi');

/** Whether any statement of the text ends its transaction. What came after that would run behind no door. */
export function endsTransaction(sql: string): boolean {
  return MAY_END.test(sql) && ENDS.test(sql.replace(NOT_CODE, ' '));
}
