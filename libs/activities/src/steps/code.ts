import { getRandomValues } from 'node:crypto';
import {
  type Chance,
  checkValue,
  configIn,
  type CodePreview,
  formatDuration,
  type Json,
  LIMITS,
  mentionsInCode,
  parseJson,
  type Scope,
  type StepOf,
  structureReader,
} from '@forge/domain';
import { readOwnOutput, storeLog, storeOutput, updateVisit } from '@forge/services/journal';
import { runAtLength, runBriefly } from '../code/lanes';
import type { Outcome } from '../code/protocol';
import { SandboxLost } from '../code/sandbox';
import { StepFailure } from '../failures';
import { recordedVisitOf } from '../work/record';
import { scopeOf } from '../work/scope';
import type { StepHandler } from '../work/step-handler';
import type { Work } from '../work/work';

type Step = StepOf<'code'>;

const FULL_LINE_MS = 3000;
const namesRead = new WeakMap<Step, Set<string>>();

export const codeStep: StepHandler<Step, CodePreview> = {
  prepare: ({ code, each }, { item }) => (each === undefined ? { code } : { code: '', item }),

  onlyReadsAtFirst: () => true,

  async perform(work, step, { item }) {
    // Without these, the output is committed with the visit's end. With them, a model may be asked about it first.
    const endsLater = !work.isItem && Boolean(step.stop ?? step.goto ?? step.memory);
    const stored = endsLater && work.visit.fence > 1 ? await readOwnOutput(work.db, work.ref) : undefined;
    if (stored !== undefined) return { kind: 'output', value: stored };

    const scope = await scopeOf(work);
    const chance = /Date|random/.test(step.code) ? await chanceOf(work, scope) : undefined;
    const outcome = await run(work, step, namesOf(step, work.isItem ? { ...scope, item } : scope, chance));
    if (!outcome) return { kind: 'wait', forMs: FULL_LINE_MS };
    if (outcome.log || work.ref.attempt > 1) work.defer((tx) => storeLog(tx, work.ref, outcome.log));
    const value = valueOf(outcome);
    if (endsLater) work.defer((tx) => storeOutput(tx, work.ref, value));
    return { kind: 'output', value };
  },
};

/** It is stored, so that in a replay the script finds the same time and the same random numbers. */
async function chanceOf(work: Work, { now }: Scope): Promise<Chance> {
  const chance = (await recordedVisitOf(work))?.chance ?? {
    atMs: work.plan.policy.follows && now ? now.getTime() : Date.now(),
    seed: [...getRandomValues(new Uint32Array(4))],
  };
  work.defer((tx) => updateVisit(tx, work.ref, { chance }));
  return chance;
}

/** As JSON. An input or an output that is the text of an object or a list is given as that, as CEL would read it. */
function namesOf(step: Step, scope: Scope, $chance: Chance | undefined): string {
  const read = structureReader();
  const names = namesRead.get(step) ?? new Set(mentionsInCode(step.code).map(({ name }) => name));
  namesRead.set(step, names);
  const valueAt = (name: string, value: unknown): unknown => {
    if (name === 'steps')
      return Object.fromEntries(Object.entries(scope.steps).map(([id, output]) => [id, read(output)]));
    return ['input', 'previous', 'lastRun'].includes(name) ? (read(value) ?? null) : (value ?? null);
  };
  const used = Object.entries({ ...scope, config: configIn(scope) }).filter(([name]) => names.has(name));
  const text = JSON.stringify({
    ...Object.fromEntries(used.map(([name, value]) => [name, valueAt(name, value)])),
    $chance,
  });
  if (text.length > LIMITS.codeMemoryBytes / 4)
    throw new StepFailure('code_error', 'The values that it reads are too large for its memory.');
  return text;
}

async function run(work: Work, { id, code }: Step, names: string): Promise<Outcome | undefined> {
  try {
    const brief = await runBriefly({ code, names }, `${work.plan.run.definitionId}/${id}`);
    if (brief) return brief;
    // From here on, the step shows as running.
    await work.flush();
    return await runAtLength({ code, names }, work.activity.signal);
  } catch (error) {
    if (!(error instanceof SandboxLost)) throw error;
    throw new StepFailure('lost', 'The process that ran the code was lost.', 'passing');
  }
}

function valueOf(outcome: Outcome): Json {
  if (outcome.kind === 'failed') throw new StepFailure('code_error', outcome.message, 'retryable');
  if (outcome.kind === 'outOfTime') {
    const limit =
      outcome.by === 'processor'
        ? `${formatDuration(LIMITS.codeMs)} of processor time`
        : `${formatDuration(LIMITS.codeClockMs)} on a busy worker`;
    throw new StepFailure('code_error', `It took more than the limit of ${limit}.`, 'retryable');
  }
  const value = parseJson(outcome.value);
  checkValue(value, 'What it returned');
  return value;
}
