import { type Completion, fitMessages, type FitRequest, ModelError } from '@forge/clients';
import { costOf, type JsonObject, LIMITS, type ModelRequest, type WaitVerdict } from '@forge/domain';
import {
  type AvailableModel,
  isLimited,
  ModelBusy,
  warnOfBudgetsAfter,
  withAvailableModel,
} from '@forge/services';
import { type Charge, chargeModelCall, isWatched, loadPlan, updateVisit } from '@forge/services/journal';
import { type Attached, withAttached } from '../attachments/dialogue';
import { modelFailure, ProviderOutage, StepFailure } from '../failures';
import { tracedChat } from '../spans';
import type { Work } from '../work/work';
import { modelOf } from './models';
import { reserveCall } from './reserve';
import { TextStream } from './text-stream';

/** Someone who is watching would rather be told than wait longer than this for another try. */
const WATCHED_WAIT_MS = 15_000;

interface Question {
  key: string;
  dialogue: Omit<FitRequest, 'model' | 'roomBytes'>;
  attached: Attached;
  schema?: JsonObject;
  /** The first round of an exchange keeps its system prompt. */
  isFirst: boolean;
  streams: boolean;
}

type Answer = { kind: 'completion'; completion: Completion } | WaitVerdict;

/** The prompt did not fit, and there is history that can give way. */
class Overflow extends Error {}

/** One reply, from the step's model or a fallback of it. */
export async function askModel(work: Work, question: Question): Promise<Answer> {
  const { run, pinned } = work.plan;
  const { visit, item } = work.ref;
  const { definition } = modelOf(work);
  const user = {
    workspaceId: run.workspaceId,
    holder: `model:${run.id}/${visit}/${item}`,
    runId: run.id,
    models: pinned.models,
  };
  const rooms = new Map(
    (await work.calls()).flatMap(({ request }) =>
      request.type === 'model' ? [[request.model?.name, request.roomBytes]] : [],
    ),
  );
  // A claim that fails would cost the visit its place in line.
  if (pinned.models.withFallbacks(definition).some(isLimited)) await work.commit(() => undefined);

  for (;;) {
    try {
      return await withAvailableModel(work.activity.platform, user, definition, (model) =>
        callModel(work, model, question, rooms),
      );
    } catch (error) {
      if (error instanceof ModelBusy) return waitInLine(work, user.holder, error.waitMs);
      if (error instanceof ModelError && error.fault === 'unavailable') throw await outageOf(work, error);
      if (!(error instanceof Overflow)) throw error;
    }
  }
}

async function waitInLine(work: Work, key: string, forMs: number): Promise<WaitVerdict> {
  await work.commit(async (tx) => {
    await updateVisit(tx, work.ref, { waitReason: 'model', wakeAt: null });
    tx.reconsider(work.ref.runId);
  });
  return { kind: 'wait', key, forMs };
}

async function outageOf(
  { db, plan, step }: Work,
  { message, details: { retryAfterMs } }: ModelError,
): Promise<StepFailure> {
  const root = await loadPlan(db, plan.run.rootId);
  if (!root || !(isWatched(root.run) || plan.policy.follows))
    return new ProviderOutage(message, LIMITS.modelOutageMs, retryAfterMs);
  const isTooLong = !step.retry && (retryAfterMs ?? 0) > WATCHED_WAIT_MS;
  return new StepFailure('model_error', message, isTooLong ? 'final' : 'passing', retryAfterMs);
}

/** Reserves the call's worst case, streams it, then settles. The settling rides on the next commit. */
async function callModel(
  work: Work,
  { definition, spec, open }: AvailableModel,
  { key, dialogue, attached, schema, isFirst, streams }: Question,
  rooms: Map<string | undefined, number | undefined>,
): Promise<Answer> {
  const { pinned, definition: owner } = work.plan;
  const { name, provider } = definition;
  const { tools } = dialogue;
  const roomBytes = rooms.get(name);
  const whole = await withAttached(work, dialogue, attached, spec);
  const { messages, cuts, usedBytes } = fitMessages({ ...whole, model: spec, roomBytes });
  const first = modelOf(work).definition.name;
  const model = { name, provider, inPlaceOf: name === first ? undefined : first };
  const request: ModelRequest = {
    type: 'model',
    system: isFirst ? dialogue.system : undefined,
    cuts,
    roomBytes,
    model,
  };
  const reserved = await reserveCall(work, { key, spec, messages, tools, request });
  if ('kind' in reserved) return reserved;

  const { call, maxOutputTokens } = reserved;
  const stream = new TextStream(work, call);
  const settle = (charge: Charge): void => {
    work.lastReply = call;
    work.defer((tx) => chargeModelCall(tx, call, charge));
    if (reserved.mayWarn) work.defer((tx) => warnOfBudgetsAfter(tx));
  };
  const paidFor = ({ usage }: Pick<Completion, 'usage'>): Pick<Charge, 'usage' | 'costUsd'> =>
    usage ? { usage, costUsd: costOf(spec.price, usage) ?? undefined } : {};
  try {
    const completion = await tracedChat({
      endpoint: await open(),
      model: spec,
      messages,
      tools,
      params: { ...definition.params, ...pinned.paramsOf(owner, work.step) },
      schema,
      maxOutputTokens,
      signal: stream.signal,
      onText: (text) => streams && stream.write(text),
    }).finally(() => stream.close());
    settle({ status: 'succeeded', result: completion, ...paidFor(completion) });
    return { kind: 'completion', completion };
  } catch (thrown) {
    if (!(thrown instanceof ModelError)) throw thrown;
    const error =
      thrown.fault === 'cut' ? thrown.reworded(`${thrown.message} ${reserved.toLengthen}`) : thrown;
    const { refused, partial } = error.details;
    // A reply to half of a prompt is no part of the answer.
    const result = error.fault !== 'tooLong' && (partial?.text || partial?.reasoning) ? partial : undefined;
    const paid = refused ? { costUsd: 0 } : paidFor(partial ?? { usage: null });
    const { failure } = modelFailure(error);
    if (error.fault === 'rejected' || error.fault === 'tooLong') failure.refused = true;
    settle({ status: 'failed', error: failure, result, ...paid });

    if (error.fault === 'cut' && reserved.isCutByBudget) throw new StepFailure('over_budget', error.message);
    const canCut = usedBytes > 0 && usedBytes <= (roomBytes ?? Infinity);
    if (error.fault !== 'tooLong' || !canCut) throw error;
    // A server that dropped the rest has shown its window by what it read.
    rooms.set(name, Math.floor(Math.min(usedBytes / 2, 2 * (partial?.usage?.input ?? Infinity))));
    throw new Overflow();
  }
}
