// SQLSTATEs: connection, a deadlock's or serialization's victim, out of resources, shutting down, read-only standby.
const PASSING_STATES = /^(08...|40001|40P01|53...|57P0.|25006)$/;
const NETWORK_CODES =
  /^(ECONNREFUSED|ECONNRESET|EPIPE|ETIMEDOUT|EHOSTUNREACH|ENETUNREACH|ENOTFOUND|EAI_AGAIN)$/;
// The driver and TypeORM give these no code.
const LOST_CONNECTION =
  /Connection terminated|timeout exceeded when trying to connect|^timeout expired$|is not queryable|already released/;

/** Whether a database error says nothing about the query, so that the same one can succeed later. */
export function isOutage(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  const code = 'code' in error ? String(error.code) : '';
  return PASSING_STATES.test(code) || NETWORK_CODES.test(code) || LOST_CONNECTION.test(error.message);
}
