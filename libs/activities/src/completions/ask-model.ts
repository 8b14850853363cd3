import {
  type ChatMessage,
  type Completion,
  inputTokenBound,
  ModelError,
  type ToolSpec,
} from '@forge/clients';
import { type CallRequest, costOf, formatUsd, LIMITS, type WaitVerdict } from '@forge/domain';
import {
  type Cap,
  type Charge,
  chargeModelCall,
  mayBeCapped,
  readCaps,
  startModelCall,
} from '@forge/services';
import { failureOf, StepFailure } from '../failures';
import { tracedChat } from '../spans';
import type { Work } from '../visit/work';
import type { Model } from './models';
import { TextStream } from './text-stream';

export const BUDGET_POLL_MS = 500;

export interface ModelRequest {
  key: string;
  model: Model;
  messages: ChatMessage[];
  tools: ToolSpec[];
  request: CallRequest;
  streams: boolean;
}

/** One model call: reserve its worst case, stream it, then settle. The settling rides on the next commit. */
export async function askModel(
  work: Work,
  { key, model: { spec, endpoint }, messages, tools, request, streams }: ModelRequest,
): Promise<{ kind: 'completion'; completion: Completion } | WaitVerdict> {
  const { run } = work.plan;
  const outputLimit = spec.maxOutputTokens ?? LIMITS.assumedOutputTokens;
  const worstUsd = costOf(spec.price, { input: inputTokenBound(messages, tools), output: outputLimit });
  const call = {
    ...(await work.newCallKey()),
    key,
    name: spec.id,
    attempt: work.ref.attempt,
    request,
    worstUsd,
  };

  const caps = await work.commit(async (tx) => {
    const above = mayBeCapped(run) ? await readCaps(tx, run) : [];
    if (!above.every((cap) => hasRoom(cap, worstUsd))) return undefined;
    startModelCall(tx, run, call);
    return above;
  });
  // It fits what is spent, but not what calls under way may yet spend. They usually cost far less.
  if (!caps) return { kind: 'wait', forMs: BUDGET_POLL_MS };

  const stream = new TextStream(work, call);
  const settle = (charge: Charge): void => work.defer((tx) => chargeModelCall(tx, call, charge));
  try {
    const completion = await tracedChat({
      ...{ endpoint, model: spec, messages, tools, signal: stream.signal },
      maxOutputTokens: caps.length > 0 ? outputLimit : (spec.maxOutputTokens ?? undefined),
      onText: (text) => streams && stream.write(text),
    }).finally(() => stream.close());
    const usage = completion.usage ?? undefined;
    settle({
      status: 'succeeded',
      result: completion,
      usage,
      costUsd: (usage && costOf(spec.price, usage)) ?? undefined,
    });
    return { kind: 'completion', completion };
  } catch (error) {
    if (error instanceof ModelError) {
      settle({
        status: 'failed',
        error: failureOf('model_error', error.message),
        costUsd: error.refused ? 0 : undefined,
      });
    }
    throw error;
  }
}

function hasRoom({ capUsd, spentUsd, reservedUsd, shared }: Cap, worstUsd: number | null): boolean {
  if (worstUsd === null)
    throw new StepFailure('spend_cap', 'The spend cap cannot be enforced: the model has no price.');
  if (spentUsd + worstUsd > capUsd) {
    throw new StepFailure(
      'spend_cap',
      `The next model call could pass the spend cap of ${formatUsd(capUsd)}: ${formatUsd(spentUsd)} is spent, and it ` +
        `can cost up to ${formatUsd(worstUsd)}. Raise ${shared ? 'the cap' : 'limits.spendUsd'}, or lower the model's maxOutputTokens.`,
    );
  }
  return spentUsd + reservedUsd + worstUsd <= capUsd;
}
