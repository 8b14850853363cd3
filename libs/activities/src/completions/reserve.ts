import {
  type ChatMessage,
  inputTokenBound,
  longestReply,
  type ModelSpec,
  type ToolSpec,
} from '@forge/clients';
import {
  allowanceOf,
  type BudgetStanding,
  type CapRoom,
  capThatAllows,
  formatUsd,
  isWarningDue,
  leastCostOf,
  LIMITS,
  type ModelRequest,
  type PlannedCall,
  SHARES_OF_BUDGET,
  type WaitVerdict,
  whyCutByBudget,
  whyOverBudget,
  whyUnenforceable,
  whyUnpriced,
  worstCostOf,
} from '@forge/domain';
import { accountOf, holdBudgets } from '@forge/services';
import {
  type Cap,
  mayBeCapped,
  type ModelCall,
  readCaps,
  type RunTransaction,
  startModelCall,
  updateVisit,
} from '@forge/services/journal';
import { StepFailure } from '../failures';
import { requireNotDraining } from '../harness';
import type { Work } from '../work/work';

export const CAP_POLL_MS = 500;
const LONGEST_POLL_MS = 5000;

/** How many calls what is left of a cap must stretch to. A lone call leaves half, in case it has to be made again. */
const SHARES = { lone: 2, besideOthers: 8, shared: 32 };

interface Intended {
  key: string;
  spec: ModelSpec;
  messages: ChatMessage[];
  tools: ToolSpec[];
  request: ModelRequest;
}

interface Reserved {
  call: ModelCall;
  /** Only where a cap rests on it. */
  maxOutputTokens?: number;
  /** What to change if the reply turns out to need more. */
  toLengthen: string;
  /** It is a budget that has made the reply's limit shorter. */
  isCutByBudget?: boolean;
  /** Its cost may take a budget past the point at which that warns. */
  mayWarn?: boolean;
}

type BudgetRoom = BudgetStanding & CapRoom;

function sharesOf({ isItem, step, plan }: Work, { shared }: Cap): number {
  const atOnce = isItem ? (step.concurrency ?? 0) : 0;
  if (shared) return Math.max(SHARES.shared, atOnce);
  return isItem || plan.run.parentId ? Math.max(SHARES.besideOthers, atOnce) : SHARES.lone;
}

function unpriced(spec: ModelSpec, budget: BudgetStanding | undefined): StepFailure {
  return new StepFailure(
    'spend_cap',
    budget
      ? whyUnenforceable(budget, whyUnpriced(spec))
      : 'The spend cap cannot be enforced: the model has no price.',
  );
}

function overCap(cap: Cap | BudgetStanding, leastUsd: number): StepFailure {
  if ('resetsAt' in cap) return new StepFailure('over_budget', whyOverBudget(cap, leastUsd));
  const { capUsd, spentUsd, shared } = cap;
  return new StepFailure(
    'spend_cap',
    `The next model call could pass the spend cap of ${formatUsd(capUsd)}: ${formatUsd(spentUsd)} is spent, and it ` +
      `can cost up to ${formatUsd(leastUsd)}. Raise ${shared ? 'the cap' : 'limits.spendUsd'}, or lower the model's maxOutputTokens.`,
  );
}

/** Ever more rarely, since many runs can be waiting for a few slow calls. */
async function waitForBudget(tx: RunTransaction, { ref, visit }: Work): Promise<WaitVerdict> {
  await updateVisit(tx, ref, { waitReason: 'budget', wakeAt: null });
  const openMs = tx.now.getTime() - (visit.startedAt ?? tx.now).getTime();
  const forMs = Math.min(CAP_POLL_MS + openMs / 10, LONGEST_POLL_MS);
  return { kind: 'wait', forMs: Math.round(forMs * (1 + Math.random())) };
}

/** What becomes of a reply that needs more than it was allowed. */
function whenCut(
  planned: PlannedCall,
  outputTokens: number,
  budgets: BudgetRoom[],
): Pick<Reserved, 'toLengthen' | 'isCutByBudget'> {
  const tightest = capThatAllows(planned, outputTokens, budgets);
  if (!tightest)
    return {
      toLengthen: `The spend cap left room for ${outputTokens} tokens: raise the cap, or ask for less.`,
    };
  return { toLengthen: whyCutByBudget(tightest, outputTokens), isCutByBudget: true };
}

/** Records the call as started, with its worst case reserved. It waits while the calls beside it leave no room. */
export async function reserveCall(
  work: Work,
  { key, spec, messages, tools, request }: Intended,
): Promise<Reserved | WaitVerdict> {
  const { run } = work.plan;
  const { price } = spec;
  const account = accountOf(run, work.agentId);
  const inputBound = inputTokenBound(messages, tools);
  const worstWith = (output: number): number | null => worstCostOf(price, { input: inputBound, output });
  const { withinIds } = account;
  const head = {
    ...(await work.newCallKey()),
    key,
    name: spec.id,
    attempt: work.ref.attempt,
    request,
    withinIds,
  };
  const toLengthen = spec.maxOutputTokens
    ? `Raise the model's maxOutputTokens from ${spec.maxOutputTokens}, or ask for less.`
    : 'Ask for less, or give the model a higher maxOutputTokens if it allows one.';

  return work.commit(async (tx) => {
    requireNotDraining(work.activity);
    const caps = mayBeCapped(run) ? await readCaps(tx, run) : [];
    const standings = tx.hasBudgets ? await holdBudgets(tx, account, tx.now) : [];
    if (caps.length === 0 && standings.length === 0) {
      const call = { ...head, worstUsd: worstWith(spec.maxOutputTokens ?? LIMITS.assumedOutputTokens) };
      startModelCall(tx, run, call);
      return { call, toLengthen };
    }
    if (!price) throw unpriced(spec, standings[0]);
    const planned = { price, inputBound, mostOutput: longestReply(spec, messages, tools) };
    const leastUsd = leastCostOf(planned);
    const rooms = caps.map((cap) => ({ ...cap, shares: sharesOf(work, cap) }));
    const budgets = standings.map((budget) => ({ ...budget, shares: SHARES_OF_BUDGET }));
    const allowance = allowanceOf(planned, [...rooms, ...budgets]);
    if (allowance.kind === 'refused') throw overCap(allowance.cap, leastUsd);
    if (allowance.kind === 'wait') {
      const isOwn = allowanceOf(planned, rooms).kind === 'wait' || budgets.length === 0;
      return isOwn ? { kind: 'wait', forMs: CAP_POLL_MS } : waitForBudget(tx, work);
    }

    const { outputTokens } = allowance;
    const call = { ...head, worstUsd: worstWith(outputTokens), leastUsd };
    startModelCall(tx, run, call);
    return {
      call,
      maxOutputTokens: outputTokens,
      mayWarn: budgets.some((each) =>
        isWarningDue(each, each.spentUsd + each.reservedUsd + (call.worstUsd ?? 0)),
      ),
      ...(outputTokens < planned.mostOutput ? whenCut(planned, outputTokens, budgets) : { toLengthen }),
    };
  });
}
