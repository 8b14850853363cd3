import { checkValue, formatDuration, type JsonObject, statementFault, ValueError } from '@forge/domain';
import { LONGEST_TIMER_MS } from '../limits';
import { NoAnswer } from '../network';
import { type Link, type SqlTarget, unlessAborted, withLink } from './connect';
import { type RowLimits, Rows } from './rows';
import { SqlRefused } from './refused';
import type { Fate, SqlStatement } from './session';

/** How much longer than its limit a statement is waited for, so that the server's own word comes first. */
const GRACE_MS = 2000;
/** For what Forge itself asks, such as a commit. */
const ANSWER_MS = 30_000;
const INTERRUPT_MS = 3000;

export type SqlResult = JsonObject & { rows: JsonObject[]; count: number };

interface SqlRequest extends SqlStatement {
  /** Otherwise it runs in a read-only transaction, which is rolled back. */
  writes: boolean;
  /** Added to the server's refusal of a write in such a transaction. */
  readOnlyAdvice?: string;
  limits: RowLimits & { timeoutMs: number };
  signal: AbortSignal;
  /** Called if `fateOf` can be asked about the transaction. If it throws, there is no commit. */
  beforeCommit?(transaction: string, result: SqlResult): Promise<void>;
}

/**
 * Runs one statement in a transaction of its own. Throws SqlRefused or RequestRefused if it was turned down, and
 * NoAnswer if it may go better another time, or if nobody knows how it went.
 */
export async function runSql(target: SqlTarget, request: SqlRequest): Promise<SqlResult> {
  const fault = statementFault(request.query, request.params.length, target.address.dialect);
  if (fault) throw new SqlRefused(`${fault.charAt(0).toUpperCase()}${fault.slice(1)}.`);

  return withLink(target, request.signal, async (link) => {
    const { session, driver } = link;
    const { transaction, result } = await perform(link, request);
    if (!request.writes) {
      await inTime(session.rollBack()).catch(() => undefined);
      return result;
    }
    if (transaction) await request.beforeCommit?.(transaction, result);
    await inTime(session.commit()).catch((error: unknown) => {
      throw new NoAnswer(`Its commit was not confirmed: ${driver.describe(error)}`, true);
    });
    return result;
  });
}

function inTime<T>(answer: Promise<T>, ms: number = ANSWER_MS): Promise<T> {
  return unlessAborted(answer, AbortSignal.timeout(ms));
}

/** All that comes before the commit. */
async function perform(
  link: Link,
  request: SqlRequest,
): Promise<{ transaction?: string; result: SqlResult }> {
  const { session } = link;
  const timeoutMs = Math.min(request.limits.timeoutMs, LONGEST_TIMER_MS - GRACE_MS);
  const overdue = AbortSignal.timeout(timeoutMs + GRACE_MS);
  const signal = AbortSignal.any([request.signal, overdue]);
  let hasLeft = false;
  try {
    const transaction = await unlessAborted(session.begin(request.writes, timeoutMs), signal);
    const rows = new Rows(request.limits);
    hasLeft = true;
    const changes = await unlessAborted(session.run(request, rows), signal);
    const result = { rows: rows.all, ...changes, count: changes.count ?? rows.all.length };
    checkValue(result, 'The result');
    if (request.writes && session.prepareCommit) await unlessAborted(session.prepareCommit(), signal);
    return { transaction, result };
  } catch (error) {
    // A server that can be asked about a commit never makes one by itself. MySQL may.
    const mayStand = hasLeft && request.writes && !session.fateOf;
    throw await giveUp(link, request, error, { mayStand, isOverdue: overdue.aborted });
  }
}

/** Ends the statement, and says what became of it. */
async function giveUp(
  { session, driver, dial }: Link,
  { writes, limits, readOnlyAdvice, signal }: SqlRequest,
  error: unknown,
  { mayStand, isOverdue }: { mayStand: boolean; isOverdue: boolean },
): Promise<Error> {
  const tooSlow = `The statement did not finish within the limit of ${formatDuration(limits.timeoutMs)}.`;
  const undone = writes && !mayStand ? ' Nothing was changed.' : '';
  const isOwn = error instanceof SqlRefused || error instanceof ValueError;
  const fault = isOwn || isOverdue || signal.aborted ? undefined : driver.faultOf(error);
  if (fault === undefined || fault === 'lost' || fault === 'transport') {
    await inTime(session.interrupt(dial), INTERRUPT_MS).catch(() => undefined);
    if (isOwn) {
      const rolledBack = mayStand ? ' Its transaction was rolled back.' : undone;
      return new SqlRefused(error.message.replace(/\.?$/, '.') + rolledBack, mayStand && session.mayCommit);
    }
    if (isOverdue) return mayStand ? new NoAnswer(tooSlow, true) : new SqlRefused(tooSlow + undone);
    const why = signal.aborted ? 'It was stopped.' : `The connection was lost: ${driver.describe(error)}`;
    return new NoAnswer(why, mayStand);
  }

  const isUndone = !mayStand || (await inTime(session.rollBack()).catch(() => false));
  const said = driver.describe(error);
  if (fault === 'conflict' && isUndone) return new NoAnswer(said, false);
  if (fault === 'timeout') return new SqlRefused(`${tooSlow}${undone} The server said: ${said}`, !isUndone);
  return new SqlRefused(
    fault === 'readOnly' && readOnlyAdvice ? `${said} ${readOnlyAdvice}` : said,
    !isUndone,
  );
}

/** Asks what became of a transaction whose commit was not confirmed. It is `undecided` while the server is away. */
export function fateOf(target: SqlTarget, transaction: string, signal: AbortSignal): Promise<Fate> {
  return withLink(target, signal, ({ session, driver }) =>
    inTime(session.fateOf?.(transaction) ?? Promise.resolve<Fate>('unknowable')).catch((error: unknown) =>
      driver.faultOf(error) === 'lost' ? 'undecided' : 'unknowable',
    ),
  ).catch((error: unknown) => (error instanceof NoAnswer ? 'undecided' : 'unknowable'));
}
