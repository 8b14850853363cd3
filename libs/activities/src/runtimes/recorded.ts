import {
  askedFor,
  childOf,
  type Failure,
  isSameValue,
  type Json,
  type JsonObject,
  NO_ANSWER,
  type PinnedSet,
  type Preview,
  type RecordedVisit,
} from '@forge/domain';
import { addCalls } from '@forge/services/journal';
import { systemPromptOf } from '../agents/system-prompt';
import { roundKey } from '../completions/rounds';
import { readReply } from '../completions/schema';
import { StepFailure } from '../failures';
import { OffRecord, recordedVisitOf, repeatFailure } from '../work/record';
import type { Performed } from '../work/step-handler';
import type { Work } from '../work/work';

/** A step can fail after its turn has succeeded, as over a condition. That is for the replay to find out again. */
function endOfTurn(
  { calls, error, output }: RecordedVisit,
  schema: JsonObject | undefined,
): { error?: Failure | null; output: Json } {
  const last = calls.findLast(({ kind }) => kind === 'runtime');
  if (!error || last?.status !== 'succeeded' || !last.result) return { error, output };
  const { structured = null } = last.result;
  const reading = structured === null ? readReply(last.result, schema) : { value: structured };
  return 'value' in reading ? { output: reading.value } : { error, output };
}

/** What decides how it answers, as opposed to how it is reached. */
function settingsOf(pinned: PinnedSet, name: string): unknown {
  if (!pinned.has('runtime', name)) return null;
  const { type, model, approvalPolicy, sandbox } = pinned.get('runtime', name).document;
  return { type, model, approvalPolicy, sandbox };
}

/** A runtime acts as it answers, so a replay never asks one. It has the real turn's answer if it would ask the same. */
export async function recordedTurn(
  work: Work,
  input: Preview,
  schema: JsonObject | undefined,
): Promise<Performed> {
  const { plan, step, ref } = work;
  const name = plan.pinned.agentOf(plan.definition, step)?.document.runtime ?? '';
  const recorded = await recordedVisitOf(work);
  const turn = recorded?.calls.find(({ kind }) => kind === 'runtime');
  if (!turn) repeatFailure(recorded, input);
  if (!turn && recorded?.isCut) throw new OffRecord('whose turn had not begun when the real run ended');

  const system = (await systemPromptOf(work)) || undefined;
  const request = { type: 'runtime', args: { input: childOf(input, 'prompt') ?? '' }, system } as const;
  const call = { key: roundKey('turn', 0), kind: 'runtime', name, request } as const;
  const isSame =
    recorded !== undefined &&
    turn?.name === name &&
    isSameValue(settingsOf(recorded.pinned, name), settingsOf(plan.pinned, name)) &&
    isSameValue(askedFor(turn, recorded.input), askedFor(call, input)) &&
    isSameValue(childOf(recorded.input, 'attachments'), childOf(input, 'attachments')) &&
    isSameValue(childOf(recorded.step, 'schema'), childOf(step, 'schema') && schema);
  const { error = null, output } = isSame ? endOfTurn(recorded, schema) : { output: NO_ANSWER };

  if ((await work.calls()).length === 0) {
    const outcome = error
      ? ({ status: 'failed', error, sends: turn?.sends } as const)
      : ({ status: 'succeeded', result: { text: '', structured: output } } as const);
    const place = { ...(await work.newCallKey()), attempt: ref.attempt };
    work.defer((tx) =>
      addCalls(tx, [
        {
          ...place,
          ...call,
          ...outcome,
          repeatable: false,
          gate: 'stub',
          startedAt: tx.now,
          endedAt: tx.now,
        },
      ]),
    );
  }
  if (!error) return { kind: 'output', value: output };
  if (recorded?.isCut) throw new OffRecord('whose turn had not ended when the real run did');
  throw new StepFailure(error.code, error.message);
}
