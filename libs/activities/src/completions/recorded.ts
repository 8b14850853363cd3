import {
  childOf,
  type FileValue,
  isSameValue,
  type JsonObject,
  LIMITS,
  type ModelRequest,
  outsideFailureOf,
  type PinnedSet,
  type RecordedVisit,
  type Runnable,
  splitToolName,
  type Step,
} from '@forge/domain';
import { addCalls, type NewCall, takeCall } from '@forge/services/journal';
import { StepFailure } from '../failures';
import { OffRecord, recordedVisitOf, requireAnswered } from '../work/record';
import type { Work } from '../work/work';
import { messagesOf, type Round, roundKey, roundsOf } from './rounds';
import { withSchema } from './schema';

// A replay reuses a model's reply where its request is unchanged. Requests are not stored whole, so this compares all
// that goes into one. The conversation's earlier messages and an MCP server's tools are taken to be what they were.

interface Request {
  key: string;
  prompt: string;
  attachments?: FileValue[];
  schema?: JsonObject;
  system: () => Promise<string>;
}

type Place = { pinned: PinnedSet; definition: Runnable; step: Step };

function modelAt({ pinned, definition, step }: Place): unknown {
  const { id, provider, params } = pinned.modelOf(definition, step) ?? {};
  return { id, provider, params: { ...params, ...pinned.paramsOf(definition, step) } };
}

function toolsAt({ pinned, definition, step }: Place): unknown {
  const tools = pinned.toolsOf(definition, step).map((name) => {
    const source = pinned.toolSource(splitToolName(name).server)?.document;
    return [name, source?.kind === 'mcpServer' ? null : { ...source, tools: undefined }];
  });
  const coAgents = pinned.coAgentsOf(definition, step).map((name) => {
    const { description, variables } = pinned.get('runnable', name).document;
    return { name, description, variables };
  });
  return { tools, coAgents };
}

export function hasSameModel({ plan, step }: Work, recorded: RecordedVisit): boolean {
  return isSameValue(modelAt(recorded), modelAt({ ...plan, step }));
}

async function beginsAsBefore(work: Work, request: Request, recorded: RecordedVisit): Promise<boolean> {
  const { plan, step } = work;
  const { input, calls } = recorded;
  const found = calls.find(({ key }) => key === 'knowledge')?.result;
  const prompt = childOf(input, 'prompt');
  const isAlike =
    typeof prompt === 'string' &&
    request.prompt === (found ? `${found.text}\n\n${prompt}` : prompt) &&
    isSameValue(childOf(input, 'attachments') ?? [], request.attachments ?? []) &&
    hasSameModel(work, recorded) &&
    isSameValue(toolsAt(recorded), toolsAt({ ...plan, step }));
  if (!isAlike) return false;

  const first = calls.find(({ key, kind }) => kind === 'model' && key === roundKey(request.key, 0));
  if (first)
    return (first.request as ModelRequest).system === withSchema(await request.system(), request.schema);
  // The real step ended before it came to its model.
  const instructionsAt = (at: Place): unknown =>
    at.pinned.agentOf(at.definition, at.step)?.document.instructions;
  return instructionsAt(recorded) === instructionsAt({ ...plan, step });
}

/** Stores the next round of a step's turn from the record, with the calls that it asked for. False if the model must be asked. */
export async function reuseRound(work: Work, request: Request, stored: Round[]): Promise<boolean> {
  if (!work.plan.policy.follows || request.key !== 'turn') return false;
  requireAnswered(stored.flatMap(({ calls }) => calls.map(({ result }) => result)));
  const recorded = await recordedVisitOf(work);
  if (!recorded || !(await beginsAsBefore(work, request, recorded))) return false;
  const rounds = roundsOf(recorded.calls, request.key);
  const goesAsBefore = stored.every((round, index) => {
    const then = rounds[index];
    return then !== undefined && isSameValue(messagesOf(round), messagesOf(then));
  });
  if (!goesAsBefore) return false;

  const { limits } = work.plan.definition;
  const next = rounds[stored.length];
  const asked = next?.completion.toolCalls.length ?? 0;
  const isOverLimit = asked > 0 && stored.length + 1 >= (limits?.maxTurns ?? LIMITS.defaultMaxTurns);
  if (!next || next.calls.length < asked || isOverLimit) {
    if (recorded.isCut) throw new OffRecord('whose model had not replied when the real run ended');
    const failure = isSameValue(recorded.definition.limits, limits) && outsideFailureOf(recorded);
    if (failure) throw new StepFailure(failure.code, failure.message);
    return false;
  }

  const { attempt } = work.ref;
  const copies: NewCall[] = [];
  for (const { key, kind, name, repeatable, request: sent } of [next.source, ...next.calls]) {
    const head = { ...(await work.newCallKey()), key, kind, name, repeatable, request: sent, attempt };
    const times = { startedAt: work.claimedAt, endedAt: work.claimedAt };
    copies.push(
      kind === 'model'
        ? { ...head, ...times, gate: 'stub', status: 'succeeded', result: next.completion, costUsd: 0 }
        : { ...head, gate: 'none', status: 'ready' },
    );
  }
  work.defer((tx) => addCalls(tx, copies));
  return true;
}

/** Call it before a replay does anything towards a new reply. */
export async function requireMayAsk({ db, plan }: Work): Promise<void> {
  const { sharedCapId } = plan.run;
  if (plan.policy.follows && sharedCapId && !(await takeCall(db, sharedCapId)))
    throw new OffRecord("whose model the replay's cap left no room to ask");
}
