import {
  approvalOf,
  canRead,
  type ConfigDefinition,
  declaresConfig,
  eventNamesOf,
  holdersOf,
  isJsonObject,
  type Json,
  objectOf,
  type Path,
  placeOfField,
  placeSteps,
  rulesOfStep,
  type Runnable,
  type Step,
} from '@forge/domain';
import type { Editing } from '../context';
import { stepLabel } from '../words';

/** Something that a template or an expression can read. */
interface Readable {
  label: string;
  /** From the root of the scope. */
  path: string[];
  /** A field of the one before it. */
  nested?: boolean;
}

type Group = [heading: string, Readable[]];

const hasItems = ([, items]: Group): boolean => items.length > 0;

const AFTER_THE_STEP = ['stop', 'goto', 'memory'];
const BEFORE_THE_ITEMS = ['if', 'each', 'approval'];

function propertiesOf(schema: Json | undefined): string[] {
  return isJsonObject(schema) && isJsonObject(schema.properties) ? Object.keys(schema.properties) : [];
}

/** The fields that a step's output is known to have. */
function outputFields(step: Step): string[] {
  const rules = 'each' in step ? undefined : rulesOfStep(step);
  return rules?.outputFields?.(step) ?? propertiesOf(rules?.outputSchema?.(step));
}

function withFields(label: string, path: string[], step: Step): Readable[] {
  const fields = outputFields(step).map((key) => ({ label: key, path: [...path, key], nested: true }));
  return [{ label, path }, ...fields];
}

function answersTo(step: Step): Readable[] {
  const approval = approvalOf(step);
  if (!approval) return [];
  const answer = (label: string, ...keys: string[]): Readable => ({
    label,
    path: ['approvals', step.id, ...keys],
    nested: true,
  });
  return [
    ...propertiesOf(approval.form).map((key) => answer(`${key}, as the approver gave it`, 'values', key)),
    answer('the approver’s comment', 'comment'),
  ];
}

/** With those of their fields that a placeholder can spell. */
function configsFor(edited: Runnable, configs: ConfigDefinition[]): Readable[] {
  return (declaresConfig(edited) ? [] : configs).flatMap(({ name, value }) => [
    { label: name, path: ['config', name] },
    ...Object.keys(objectOf(value))
      .filter((key) => /^[\w-]+$/.test(key))
      .slice(0, 20)
      .map((key) => ({ label: key, path: ['config', name, key], nested: true })),
  ]);
}

/** What the field at `path` can read, by heading. The nearest steps come first. */
export function readablesAt({ edited, configs }: Pick<Editing, 'edited' | 'configs'>, path: Path): Group[] {
  const { variables = {} } = edited;
  const input: Readable = { label: 'The run’s input', path: ['input'] };
  const named = Object.keys(variables).map((name) => ({ label: name, path: ['vars', name] }));
  const places = placeSteps(edited);
  const place = placeOfField(places, path);
  const given: Group[] = [
    ['Variables', [input, ...named]],
    ['Configs', configsFor(edited, configs)],
  ];
  if (!place) return given.filter(hasItems);

  const { step } = place;
  const field = String(path[place.path.length]);
  const steps = places.map((each) => each.step);
  const holders = holdersOf(place);
  const readable = (some: typeof places): Step[] =>
    some.filter((each) => canRead(place, each) && !holders.includes(each)).map((each) => each.step);
  const index = places.indexOf(place);
  const earlier = readable(places.slice(0, index));
  const isAfter = AFTER_THE_STEP.includes(field);
  const seesItem =
    ('each' in step && !isAfter && !BEFORE_THE_ITEMS.includes(field)) ||
    holders.some((each) => 'each' in each.step);
  const outputs = (list: Step[]): Readable[] =>
    list.flatMap((each) => [
      ...withFields(stepLabel(steps, each.id), ['steps', each.id], each),
      ...answersTo(each),
    ]);
  const groups: Group[] = [
    [
      'This step',
      [
        ...(seesItem ? [{ label: 'The current item', path: ['item'] }] : []),
        ...(isAfter || field === 'undo' ? withFields('Its output', ['output'], step) : []),
        ...(isAfter ? [{ label: 'How often it has been reached', path: ['visits'] }] : []),
        ...(field !== 'approval' && approvalOf(step)?.form ? answersTo(step) : []),
      ],
    ],
    ...given,
    [
      'Earlier steps',
      earlier.length > 0
        ? [{ label: 'Whichever step ran before', path: ['previous'] }, ...outputs(earlier.toReversed())]
        : [],
    ],
    [
      'The run',
      [
        ...(path[0] === 'finally' || field === 'undo'
          ? [{ label: 'How it ended', path: ['run', 'status'] }]
          : []),
        { label: 'The files that it was given', path: ['run', 'files'] },
        { label: 'The last run’s output', path: ['lastRun'] },
        { label: 'Memory', path: ['memory'] },
        { label: 'The last error or rejection', path: ['error'] },
        { label: 'A link to this run', path: ['run', 'url'] },
        { label: 'When it started', path: ['run', 'startedAt'] },
        ...eventNamesOf(edited).map((name) => ({
          label: `Where to post the event “${name}”`,
          path: ['events', name, 'url'],
        })),
      ],
    ],
    ['Later steps, for loops', outputs(readable(places.slice(index + 1)))],
  ];
  return groups.filter(hasItems);
}
