import type { Evidence, LoggedEvent, PartRecord, RunRecord } from '../evidence';
import { examine, type Finding, groupBy } from './finding';

/** The steps that a run takes if it succeeds. */
const PATHS: Record<string, string> = {
  loop: 'draft draft draft sum',
  payment: 'pay rest pay rest',
  shipment: 'pack ship tell',
  refund: 'serve',
  team: 'lead',
  clerk: 'note pay',
  simple: 'decide pay',
  alert: 'triage pay',
  issue: 'solve pay',
  basket: 'items items items total',
  fork: 'both total',
  booking: 'reserve pay book ship',
  ledger: 'enter settle',
  tick: 'report pay',
  tock: 'report pay',
};

interface Visit {
  run: RunRecord;
  /** As the model's log names it. */
  place: string;
  events: LoggedEvent[];
}

function isStepEnd({ type, status }: LoggedEvent): boolean {
  return type === 'step.status' && status === 'succeeded';
}

/** Of the run's own steps, or of those in one of its blocks or branches. */
function visitsOf(run: RunRecord, part?: PartRecord): Visit[] {
  const inSteps = (part ?? run).events.filter(({ visit, type }) => visit !== null && type !== 'part.status');
  const named = inSteps.filter(({ stepId }) => stepId !== null);
  return [...groupBy(inSteps, ({ visit, item }) => `${visit} ${item}`).values()].map((events) => {
    const { visit, item } = events[0]!;
    const stepId = named.find((event) => event.visit === visit)?.stepId;
    const soFar = named.filter((event) => event.stepId === stepId && event.visit! <= visit!);
    const nth = new Set(soFar.map((event) => event.visit)).size;
    return { run, events, place: [stepId, nth, item ?? part?.item ?? []].flat().join('/') };
  });
}

/**
 * A step that was cut short may ask the model again, so each request must be accounted for by a call in the run's
 * log. Arrival times prove nothing: a thawed worker can send a request that it recorded before it was frozen.
 */
export function stepsRanOnce({ runs, modelLog }: Evidence): Finding {
  const requests = groupBy(modelLog, ({ runId, place }) => `${runId} ${place}`);
  const visits = runs.flatMap((run) => [undefined, ...run.parts].flatMap((part) => visitsOf(run, part)));

  const each = examine(visits, function* ({ run, place, events }) {
    const label = `${run.ticket} ${place}`;
    const end = events.findIndex(isStepEnd);
    const begins = ({ type, status }: LoggedEvent) => type === 'step.status' || status === 'started';
    if (end >= 0 && events.slice(end + 1).some(begins)) yield `${label} went on after it had finished`;

    const asked = requests.of(`${run.id} ${place}`);
    const calls = (wanted: string) =>
      events.filter(({ kind, status }) => kind === 'model' && status === wanted).length;
    if (asked.length > calls('started'))
      yield `${label} asked the model ${asked.length} times, and recorded ${calls('started')}`;
    const turns = new Set(asked.map(({ turn }) => turn)).size;
    if (calls('succeeded') > turns) yield `${label} took ${calls('succeeded')} answers for ${turns} turns`;
    if (new Set(asked.map(({ quoted }) => quoted)).size > 1)
      yield `${label} was given two outputs of the step before it`;
  });

  const known = new Set(visits.map(({ run, place }) => `${run.id} ${place}`));
  const strays = [...requests.keys()].filter((key) => !known.has(key));
  const paths = examine(runs, function* ({ name, ticket, trigger, status, events }) {
    const path = events.flatMap((event) => (isStepEnd(event) ? [event.stepId] : [])).join(' ');
    if (status === 'succeeded' && trigger !== 'cleanup' && name in PATHS && path !== PATHS[name])
      yield `${ticket} took the steps ${path}`;
  });
  return {
    examined: each.examined,
    violations: [
      ...each.violations,
      ...paths.violations,
      ...strays.map((key) => `${key} asked the model, and is in no run's log`),
    ],
  };
}
