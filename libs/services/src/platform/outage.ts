import { QueryFailedError, TypeORMError } from 'typeorm';

// SQLSTATEs: connection, a deadlock's or serialization's victim, out of resources, shutting down, read-only standby.
const PASSING_STATES = /^(08...|40001|40P01|53...|57P0.|25006)$/;
const NETWORK_CODES =
  /^(ECONNREFUSED|ECONNRESET|EPIPE|ETIMEDOUT|EHOSTUNREACH|ENETUNREACH|ENOTFOUND|EAI_AGAIN)$/;
// The driver gives these no code.
const LOST_CONNECTION =
  /^(Connection terminated|timeout exceeded when trying to connect$|timeout expired$|Client .* is not queryable$)/;

/** Whether an error of Forge's own database says nothing about the query, so that the same one can succeed later. */
export function isOutage(error: unknown): boolean {
  if (error instanceof QueryFailedError) return isOutage(error.driverError);
  if (error instanceof TypeORMError) return error.message.includes('already released');
  if (!(error instanceof Error)) return false;
  const code = 'code' in error ? String(error.code) : '';
  if (PASSING_STATES.test(code) || NETWORK_CODES.test(code)) return true;
  // The driver throws plain errors. Any other kind can quote these words from an outside server or a run's values.
  return error.constructor === Error && LOST_CONNECTION.test(error.message);
}
