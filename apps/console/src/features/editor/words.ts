import { type Path, placeOfField, placeSteps, type Runnable, type Step, type StepList } from '@forge/domain';
import { capitalised } from '../../ui/format';

const FIELDS: Record<string, string> = {
  name: 'Identifier',
  title: 'Name',
  agentsMd: 'AGENTS.md',
  agents: 'Co-agents',
  args: 'Arguments',
  vars: 'Variables',
  http: 'Request',
  set: 'Values',
  schema: 'JSON Schema',
  approval: 'Human input',
  if: 'Only if',
  parallel: 'Branches',
  stop: 'Stop condition',
  goto: 'Go to',
  each: 'For each item',
  onError: 'On error',
  timeout: 'Time limit',
  sharedWith: 'Shared with',
  runnableBy: 'Who may run it',
  remindEvery: 'Remind every',
  memoryKey: 'Memory key',
  output: 'The last step, which gives the output',
};

export function fieldLabel(key: string): string {
  return Object.hasOwn(FIELDS, key) ? FIELDS[key]! : capitalised(key);
}

export function stepTitle({ id, description }: Step): string {
  return description?.trim().split('\n', 1)[0]?.slice(0, 120) || id;
}

export function stepLabel(steps: Step[], id: string): string {
  const index = steps.findIndex((step) => step.id === id);
  const step = steps[index];
  return step ? `Step ${index + 1} · ${stepTitle(step)}` : `No such step (${id})`;
}

/** Where a field is, as the forms name it. */
export function placeLabel(edited: Runnable, path: Path): string {
  const places = placeSteps(edited);
  const place = placeOfField(places, path);
  if (!place) return fieldLabel(String(path[0] ?? ''));
  const field = path[place.path.length];
  return `Step ${places.indexOf(place) + 1}${field === undefined ? '' : ` · ${fieldLabel(String(field))}`}`;
}

/** In a sentence: "the branch mail of step 2". */
export function listPhrase(ids: string[], { holder, branch, path }: StepList<Step>): string {
  if (!holder) return path[0] === 'finally' ? 'the final steps' : 'the main steps';
  const step = `step ${ids.indexOf(holder.step.id) + 1}`;
  return branch === undefined ? step : `the branch ${branch} of ${step}`;
}

export const PAGES = {
  agent: {
    title: 'Agents',
    list: '/agents',
    view: '/agents/$name',
    history: '/agents/$name/history',
  },
  workflow: {
    title: 'Workflows',
    list: '/workflows',
    view: '/workflows/$name',
    history: '/workflows/$name/history',
  },
} as const satisfies Record<Runnable['kind'], object>;
