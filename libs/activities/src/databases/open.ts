import {
  fateOf,
  parseSqlAddress,
  RequestRefused,
  runSql,
  SqlRefused,
  type SqlResult,
  type SqlStatement,
  type SqlTarget,
} from '@forge/clients';
import {
  type DatabaseDefinition,
  type FailureCode,
  LIMITS,
  parseDuration,
  type Redactor,
  redactorOf,
  ValueError,
} from '@forge/domain';
import { type Platform, resolveSecrets } from '@forge/services';
import { requireAllowed } from '../calls/connections';
import type { Answer, Sender } from '../calls/sender';
import { failureOf, StepFailure } from '../failures';
import type { Work } from '../work/work';

/** A password shorter than this is too likely to be an ordinary word or number in a row. */
const DISTINCT_PASSWORD_CHARS = 8;

/** A database whose address has been read. Nothing is connected yet. */
export interface Database {
  definition: DatabaseDefinition;
  target: SqlTarget;
  redact: Redactor;
}

interface Use extends SqlStatement {
  writes: boolean;
  /** What to do instead, when the server refuses it a write. */
  toWrite?: string;
  /** Default: the database's own. */
  limits?: { rows: number; bytes: number };
}

/** The admin who wrote the definition chose where its secret goes, and no run can change that. */
export async function openDatabase(
  platform: Platform,
  workspaceId: string,
  definition: DatabaseDefinition,
): Promise<Database> {
  const { name, url, ca } = definition;
  if (typeof url === 'string') throw new RangeError("A database's address is always a secret");
  const open = async (to?: URL): Promise<string> =>
    (await resolveSecrets(platform, workspaceId, [url.secret], { trusted: true, to })).get(url.secret) ?? '';
  const written = await open();
  try {
    const address = parseSqlAddress(written, ca);
    await open(address.server);
    const { password, user, database } = address;
    const isDistinct =
      password.length >= DISTINCT_PASSWORD_CHARS && password !== user && password !== database;
    return {
      definition,
      target: { address, allowed: platform.settings.outboundAllow },
      redact: redactorOf([written.trim(), ...(isDistinct ? [password] : [])]),
    };
  } catch (error) {
    if (!(error instanceof RequestRefused)) throw error;
    throw new StepFailure('not_allowed', `The database ${name}: ${error.message}`);
  }
}

/** As pinned, if the step may use it. */
export async function databaseOf(work: Work, name: string): Promise<Database> {
  const pinned = work.plan.pinned.get('database', name);
  await requireAllowed(work, pinned, 'database');
  return openDatabase(work.activity.platform, work.plan.run.workspaceId, pinned.document);
}

export function statementSender({ definition, target, redact }: Database, use: Use): Sender {
  const { name, readOnly = true, limits = {} } = definition;
  const { query, params } = use;
  const writes = use.writes && !readOnly;
  const present = (result: SqlResult): Answer => ({ text: '', structured: result });
  const failed = (code: FailureCode, { message }: Error, inDoubt: boolean = false): Answer => ({
    failure: failureOf(code, `The database ${name}: ${message}`),
    inDoubt,
  });

  return {
    redact,
    silence: 'sql_error',
    ...(writes &&
      target.address.dialect === 'postgres' && {
        fateOf: (transaction, signal) => fateOf(target, transaction, signal),
      }),
    async send({ signal, extraMs, beforeCommit }) {
      try {
        const result = await runSql(target, {
          query,
          params,
          writes,
          signal,
          readOnlyAdvice: readOnly
            ? `An admin can give ${name} "readOnly: false".`
            : writes
              ? ''
              : use.toWrite,
          limits: {
            rows: use.limits?.rows ?? limits.rows ?? LIMITS.defaultSqlRows,
            bytes: use.limits?.bytes ?? LIMITS.valueBytes,
            timeoutMs: (limits.timeout ? parseDuration(limits.timeout) : LIMITS.defaultSqlMs) + extraMs,
          },
          beforeCommit: (transaction, ready) => beforeCommit(transaction, present(ready)),
        });
        return present(result);
      } catch (error) {
        if (error instanceof SqlRefused) return failed('sql_error', error, error.inDoubt);
        if (error instanceof ValueError) return failed('sql_error', error);
        if (error instanceof RequestRefused) return failed('not_allowed', error);
        throw error;
      }
    },
  };
}
