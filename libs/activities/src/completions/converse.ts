import { assistantMessageOf, type ChatMessage, type Completion } from '@forge/clients';
import {
  type FileValue,
  isOpenCall,
  type Json,
  type JsonObject,
  LIMITS,
  type ModelRequest,
} from '@forge/domain';
import { addCalls, type NewCall } from '@forge/services/journal';
import { type EarlierMessage, readAttached } from '../attachments/dialogue';
import { failIfGivenUp } from '../calls/round-call';
import { StepFailure } from '../failures';
import type { Performed } from '../work/step-handler';
import type { Work } from '../work/work';
import { askModel } from './ask-model';
import { modelOf } from './models';
import { requireMayAsk, reuseRound } from './recorded';
import { messagesOf, roundKey, roundsOf } from './rounds';
import { askAgain, readReply, requireTriesLeft, withSchema } from './schema';
import { NO_TOOLS, type Toolbox } from './toolbox';

/** What is costly to make is asked for only if a model call is really needed. */
interface Exchange {
  /** Tells this exchange's calls from the visit's others. */
  key: string;
  prompt: string;
  attachments?: FileValue[];
  schema?: JsonObject;
  /** Whether its text goes to the run's readers as it comes. */
  streams: boolean;
  system: () => Promise<string>;
  toolbox?: () => Promise<Toolbox>;
  history?: (toolbox: Toolbox) => Promise<EarlierMessage[]>;
}

/**
 * The Completions engine. It goes on from the stored rounds until the model has answered, or has asked
 * for tools, whose calls the workflow then runs, each as an activity of its own.
 */
export async function converse(work: Work, exchange: Exchange): Promise<Performed> {
  const { key, schema } = exchange;
  const stored = roundsOf(await work.calls(), key);
  const transcript: ChatMessage[] = [];
  let invalid = 0;

  /** Adds a final reply to the transcript with what is wrong with it, unless it is good. */
  const review = (completion: Completion, counts: boolean): Json | undefined => {
    const reading = readReply(completion, schema);
    if ('value' in reading) return reading.value;
    if (counts) requireTriesLeft(++invalid, reading.problems);
    transcript.push(assistantMessageOf(completion), { role: 'user', content: askAgain(reading.problems) });
    return undefined;
  };

  // The workflow that heard of it may have been lost before it failed the step.
  stored.at(-1)?.calls.forEach(failIfGivenUp);
  for (const round of stored) {
    const open = round.calls.filter(({ status }) => isOpenCall(status));
    if (open.length > 0) return { kind: 'calls', calls: open.map(({ number }) => number) };
    if (round.calls.length > 0) {
      transcript.push(...messagesOf(round));
      continue;
    }
    const value = review(round.completion, round.source.attempt === work.ref.attempt);
    if (value !== undefined) return { kind: 'output', value };
  }

  if (await reuseRound(work, exchange, stored)) return { kind: 'again' };
  await requireMayAsk(work);

  const model = modelOf(work);
  const toolbox = (await exchange.toolbox?.()) ?? NO_TOOLS;
  const tools = toolbox.specs;
  if (tools.length > 0 && !model.spec.toolCalling) {
    throw new StepFailure(
      'model_error',
      `The step has tools, and the model ${model.spec.id} cannot call them.`,
    );
  }
  // Kept from the first round, so that memory written meanwhile does not change it under the model.
  const system =
    (stored[0]?.source.request as ModelRequest | undefined)?.system ??
    withSchema(await exchange.system(), schema);
  const history = (await exchange.history?.(toolbox)) ?? [];
  const attached = await readAttached(work, exchange.attachments ?? [], history);

  for (let round = stored.length; ; round++) {
    const answer = await askModel(work, {
      key: roundKey(key, round),
      dialogue: { system, history, prompt: exchange.prompt, rounds: transcript, tools },
      attached,
      schema,
      isFirst: round === 0,
      streams: exchange.streams,
    });
    if (answer.kind !== 'completion') return answer;

    if (answer.completion.toolCalls.length > 0)
      return planCalls(work, exchange, toolbox, round, answer.completion);
    const value = review(answer.completion, true);
    if (value !== undefined) return { kind: 'output', value };
    await requireMayAsk(work);
  }
}

/** The calls are stored in the same commit as the round that asked for them. */
async function planCalls(
  work: Work,
  { key }: Exchange,
  toolbox: Toolbox,
  round: number,
  { toolCalls }: Completion,
): Promise<Performed> {
  const maxTurns = work.plan.definition.limits?.maxTurns ?? LIMITS.defaultMaxTurns;
  if (round + 1 >= maxTurns) {
    throw new StepFailure(
      'turn_limit',
      `The model still wanted tools after ${maxTurns} turns. Raise limits.maxTurns if it needs more.`,
    );
  }
  const calls: NewCall[] = [];
  for (const [index, request] of toolCalls.entries()) {
    const place = { ...(await work.newCallKey()), key: roundKey(key, round), attempt: work.ref.attempt };
    calls.push({ ...toolbox.plan(request, index), ...place });
  }
  work.defer((tx) => addCalls(tx, calls));
  return {
    kind: 'calls',
    calls: calls.filter(({ status }) => status === 'ready').map(({ number }) => number),
  };
}
