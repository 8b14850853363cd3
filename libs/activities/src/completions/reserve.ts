import {
  type ChatMessage,
  inputTokenBound,
  longestReply,
  type ModelSpec,
  type ToolSpec,
} from '@forge/clients';
import { allowanceOf, formatUsd, leastOutputOf, LIMITS, type ModelRequest, worstCostOf } from '@forge/domain';
import { type Cap, mayBeCapped, type ModelCall, readCaps, startModelCall } from '@forge/services/journal';
import { StepFailure } from '../failures';
import { requireNotDraining } from '../harness';
import type { Work } from '../work/work';

export const BUDGET_POLL_MS = 500;

/** How many calls what is left of a cap must stretch to. A lone call leaves half, in case it has to be made again. */
const SHARES = { lone: 2, besideOthers: 8, ofBudget: 32 };

interface Intended {
  key: string;
  spec: ModelSpec;
  messages: ChatMessage[];
  tools: ToolSpec[];
  request: ModelRequest;
}

export interface Reserved {
  call: ModelCall;
  /** Only where a cap rests on it. */
  maxOutputTokens?: number;
  /** What to change if the reply turns out to need more. */
  toLengthen: string;
}

function sharesOf({ isItem, step, plan }: Work, { shared }: Cap): number {
  const atOnce = isItem ? (step.concurrency ?? 0) : 0;
  if (shared) return Math.max(SHARES.ofBudget, atOnce);
  return isItem || plan.run.parentId ? Math.max(SHARES.besideOthers, atOnce) : SHARES.lone;
}

function overCap({ capUsd, spentUsd, shared }: Cap, leastUsd: number): StepFailure {
  return new StepFailure(
    'spend_cap',
    `The next model call could pass the spend cap of ${formatUsd(capUsd)}: ${formatUsd(spentUsd)} is spent, and it ` +
      `can cost up to ${formatUsd(leastUsd)}. Raise ${shared ? 'the cap' : 'limits.spendUsd'}, or lower the model's maxOutputTokens.`,
  );
}

/** Records the call as started, with its worst case reserved. Undefined while the calls beside it leave no room. */
export async function reserveCall(
  work: Work,
  { key, spec, messages, tools, request }: Intended,
): Promise<Reserved | undefined> {
  const { run } = work.plan;
  const { price } = spec;
  const inputBound = inputTokenBound(messages, tools);
  const worstWith = (output: number): number | null => worstCostOf(price, { input: inputBound, output });
  const head = { ...(await work.newCallKey()), key, name: spec.id, attempt: work.ref.attempt, request };
  const toLengthen = spec.maxOutputTokens
    ? `Raise the model's maxOutputTokens from ${spec.maxOutputTokens}, or ask for less.`
    : 'Ask for less, or give the model a higher maxOutputTokens if it allows one.';

  return work.commit(async (tx) => {
    requireNotDraining(work.activity);
    const caps = mayBeCapped(run) ? await readCaps(tx, run) : [];
    if (caps.length === 0) {
      const call = { ...head, worstUsd: worstWith(spec.maxOutputTokens ?? LIMITS.assumedOutputTokens) };
      startModelCall(tx, run, call);
      return { call, toLengthen };
    }
    if (!price)
      throw new StepFailure('spend_cap', 'The spend cap cannot be enforced: the model has no price.');
    const planned = { price, inputBound, mostOutput: longestReply(spec, messages, tools) };
    const leastUsd = worstWith(leastOutputOf(planned)) ?? 0;
    const allowance = allowanceOf(
      planned,
      caps.map((cap) => ({ ...cap, shares: sharesOf(work, cap) })),
    );
    if (allowance.kind === 'refused') throw overCap(allowance.cap, leastUsd);
    if (allowance.kind === 'wait') return undefined;

    const { outputTokens } = allowance;
    const call = { ...head, worstUsd: worstWith(outputTokens), leastUsd };
    startModelCall(tx, run, call);
    const byCap = `The spend cap left room for ${outputTokens} tokens: raise the cap, or ask for less.`;
    return {
      call,
      maxOutputTokens: outputTokens,
      toLengthen: outputTokens < planned.mostOutput ? byCap : toLengthen,
    };
  });
}
