import { ModelError } from '@forge/clients';
import { costOf, messageOf, type ModelSpec, type Usage, worstCostOf } from '@forge/domain';
import type { Platform } from '../platform/platform';
import { runSql } from '../platform/sql';
import type { Account } from './accounts';

export interface PaidCall<T> {
  account: Account;
  model: Pick<ModelSpec, 'id' | 'price'>;
  /** The tokens that it is charged for if it reports none. */
  worst: Usage;
  send: () => Promise<T>;
  usageOf: (result: T) => Usage | null;
}

/**
 * Makes a call that has no row in a run's journal. It is booked at its worst before it leaves, so that a crash can only
 * leave too much booked.
 */
export async function makePaidCall<T>(
  { db, log }: Platform,
  { account, model, worst, send, usageOf }: PaidCall<T>,
): Promise<T> {
  const { workspaceId, purpose, definitionId, runId, privateTo } = account;
  const worstUsd = worstCostOf(model.price, worst);
  const [entry] = await runSql<{ id: string }>(
    db.manager,
    `INSERT INTO ledger_entries (workspace_id, purpose, definition_id, run_id, private_to, model, cost_usd, state)
     VALUES ($1, $2, $3, $4, $5, $6, $7, 'open') RETURNING id`,
    [workspaceId, purpose, definitionId, runId, privateTo, model.id, worstUsd],
  );
  // An answer that has been paid for is not thrown away for want of its entry, which the sweep closes.
  const close = (sql: string, values: unknown[] = []): Promise<unknown> =>
    runSql(db.manager, `${sql} WHERE id = $1 AND state = 'open'`, [entry?.id, ...values]).catch(
      (error: unknown) => log.warn(`A call stays booked at its worst: ${messageOf(error)}`),
    );
  const settle = (usage: Usage | null | undefined): Promise<unknown> =>
    close(
      `UPDATE ledger_entries SET state = 'settled', cost_usd = $2, input_tokens = $3, output_tokens = $4`,
      [usage ? costOf(model.price, usage) : worstUsd, usage?.input ?? 0, usage?.output ?? 0],
    );

  try {
    const result = await send();
    await settle(usageOf(result));
    return result;
  } catch (error) {
    const details = error instanceof ModelError ? error.details : undefined;
    await (details?.refused ? close('DELETE FROM ledger_entries') : settle(details?.partial?.usage));
    throw error;
  }
}
