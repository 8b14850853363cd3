import { ModelError } from '@forge/clients';
import {
  allowanceOf,
  capThatAllows,
  costOf,
  leastCostOf,
  messageOf,
  type ModelSpec,
  SHARES_OF_BUDGET,
  type Usage,
  whyCutByBudget,
  whyOverBudget,
  whyUnenforceable,
  whyUnpriced,
  worstCostOf,
} from '@forge/domain';
import { inPipeline } from '../platform/pipeline';
import type { Platform } from '../platform/platform';
import { type Prepared, preparedOn } from '../platform/prepared';
import { oneRow, runSql } from '../platform/sql';
import type { Account } from './accounts';
import { holdBudgets } from './budgets';

interface PaidCall<T> {
  account: Account;
  model: Pick<ModelSpec, 'id' | 'price'>;
  /** The tokens that it is charged for if it reports none. */
  worst: Usage;
  /** The longest reply that it can have, if that is more. */
  mostOutput?: number;
  /** Under a budget, it is given the longest reply that it may ask for. */
  send: (maxOutputTokens: number | undefined) => Promise<T>;
  usageOf: (result: T) => Usage | null;
}

/** A budget refuses the call, which has not been sent. Or it has cut the reply short, and `details` are that call's. */
export class OverBudget extends ModelError {
  constructor(message: string, details: ModelError['details'] = { refused: true }) {
    super('noCredit', message, details);
  }
}

/** The call fits what has been spent, but not what the calls under way may yet spend. */
export class BudgetBusy extends ModelError {
  constructor() {
    const message =
      'Model calls that are under way have set aside what is left of a budget. Try again in a moment.';
    super('unavailable', message, { refused: true });
  }
}

type Intended = Omit<PaidCall<unknown>, 'send' | 'usageOf'>;

interface Booking {
  id: string;
  worstUsd: number | null;
  maxOutputTokens?: number;
  /** Only where a budget has made the reply's limit shorter. */
  whyCut?: string;
}

/** Without the time at which the budgets were `checked`, it books only if the workspace has none. */
async function book(
  writer: Prepared,
  { account, model, worst }: Intended,
  checked?: { at: Date; maxOutputTokens?: number },
): Promise<Booking | undefined> {
  const { workspaceId, purpose, definitionId, withinIds, runId, privateTo } = account;
  const { at, maxOutputTokens } = checked ?? {};
  const worstUsd = worstCostOf(model.price, { input: worst.input, output: maxOutputTokens ?? worst.output });
  const [entry] = await writer.query<{ id: string }>(
    `INSERT INTO ledger_entries (workspace_id, purpose, definition_id, within_ids, run_id, private_to, model, cost_usd, at, state)
     SELECT $1, $2, $3, $4, $5, $6, $7, $8, coalesce($9, clock_timestamp()), 'open'
     WHERE $9::timestamptz IS NOT NULL OR NOT EXISTS (SELECT FROM workspace_budgets WHERE workspace_id = $1) RETURNING id`,
    [workspaceId, purpose, definitionId, withinIds, runId, privateTo, model.id, worstUsd, at],
  );
  return entry && { ...entry, worstUsd, maxOutputTokens };
}

async function bookWithinBudgets(writer: Prepared, call: Intended, at: Date): Promise<Booking | undefined> {
  const { account, model, worst, mostOutput = worst.output } = call;
  const budgets = await holdBudgets(writer, account, at);
  if (!budgets[0]) return book(writer, call, { at });
  if (!model.price) throw new OverBudget(whyUnenforceable(budgets[0], whyUnpriced(model)));

  const planned = { price: model.price, inputBound: worst.input, mostOutput };
  const rooms = budgets.map((budget) => ({ ...budget, shares: SHARES_OF_BUDGET }));
  const allowance = allowanceOf(planned, rooms);
  if (allowance.kind === 'wait') throw new BudgetBusy();
  if (allowance.kind === 'refused') throw new OverBudget(whyOverBudget(allowance.cap, leastCostOf(planned)));

  const { outputTokens } = allowance;
  const tightest = capThatAllows(planned, outputTokens, rooms);
  const booking = await book(writer, call, { at, maxOutputTokens: outputTokens });
  return booking && { ...booking, whyCut: tightest && whyCutByBudget(tightest, outputTokens) };
}

/**
 * Makes a call that has no row in a run's journal. It is booked at its worst before it leaves, so that a crash can only
 * leave too much booked. Throws `OverBudget`, `BudgetBusy`, or what the call throws.
 */
export async function makePaidCall<T>({ db, log }: Platform, call: PaidCall<T>): Promise<T> {
  const { model, send, usageOf } = call;
  const booking =
    (await book(preparedOn(db.manager), call)) ??
    (await inPipeline(db, async (pipeline) => {
      const { now } = await oneRow<{ now: Date }>(pipeline.manager, 'SELECT clock_timestamp() AS now');
      return bookWithinBudgets(pipeline, call, now);
    }));
  if (!booking) throw new RangeError('A call that its budgets allowed was not booked');

  // An answer that has been paid for is not thrown away for want of its entry, which the sweep closes.
  const close = (sql: string, values: unknown[] = []): Promise<unknown> =>
    runSql(db.manager, `${sql} WHERE id = $1 AND state = 'open'`, [booking.id, ...values]).catch(
      (error: unknown) => log.warn(`A call stays booked at its worst: ${messageOf(error)}`),
    );
  const settle = (usage: Usage | null | undefined): Promise<unknown> =>
    close(
      `UPDATE ledger_entries SET state = 'settled', cost_usd = $2, input_tokens = $3, output_tokens = $4`,
      [usage ? costOf(model.price, usage) : booking.worstUsd, usage?.input ?? 0, usage?.output ?? 0],
    );

  try {
    const result = await send(booking.maxOutputTokens);
    await settle(usageOf(result));
    return result;
  } catch (error) {
    const details = error instanceof ModelError ? error.details : undefined;
    await (details?.refused ? close('DELETE FROM ledger_entries') : settle(details?.partial?.usage));
    if (error instanceof ModelError && error.fault === 'cut' && booking.whyCut)
      throw new OverBudget(`${error.message} ${booking.whyCut}`, details);
    throw error;
  }
}
