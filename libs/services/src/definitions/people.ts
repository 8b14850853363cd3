import {
  approvalOf,
  groupIn,
  hasPlaceholder,
  type HasSteps,
  placeSteps,
  didYouMean,
  isAccountHandle,
  isError,
  isPerson,
  isRole,
  type Listener,
  type LocatedUnchecked,
  type Path,
  type Problem,
  problemAt,
  readDefinitions,
  type ReadResult,
  spellPerson,
  type Step,
  withValue,
} from '@forge/domain';
import { errorAt, type Members } from './checks';

/** Who takes the place of someone whom an import names. */
export interface StandIn {
  /** An email address. */
  from: string;
  /** A member's email address, a group or, for an approver, a role. */
  to: string;
}

/** A draft has holes where its invalid fields were. */
interface Naming extends HasSteps<Step> {
  notify?: (Partial<Listener> | undefined)[];
  sharedWith?: string[];
  members?: string[];
  runnableBy?: string[];
}

/** The lists of people, without `notify`, whose entries are more than a name. */
function listsOf(naming: Naming): [Path, (string | undefined)[]][] {
  const lists: [Path, (string | undefined)[] | undefined][] = [
    [['sharedWith'], naming.sharedWith],
    [['members'], naming.members],
    [['runnableBy'], naming.runnableBy],
  ];
  for (const { step, path } of placeSteps(naming)) {
    for (const field of ['approvers', 'escalateTo'] as const) {
      lists.push([[...path, 'approval', field], approvalOf(step)?.[field]]);
      if (step.undo)
        lists.push([[...path, 'undo', 'approval', field], approvalOf(step.undo as Step)?.[field]]);
    }
  }
  return lists.flatMap(([path, people]) => (people ? [[path, people]] : []));
}

/** Those whom a definition names and who are no members, at each place where it does. */
export function strangersIn(
  { definition }: LocatedUnchecked,
  members: Members,
): { person: string; path: Path }[] {
  const { notify = [] } = definition as Naming;
  const lists = listsOf(definition as Naming);
  lists.push([['notify'], notify.map(({ to = '' } = {}) => (isPerson(to) ? to : undefined))]);
  return lists.flatMap(([path, people]) =>
    people.flatMap((person, index) =>
      person === undefined ||
      isRole(person) ||
      groupIn(person) !== undefined ||
      hasPlaceholder(person) ||
      members.has(person.toLowerCase())
        ? []
        : { person, path: [...path, index] },
    ),
  );
}

/** Everyone whom a definition names must be a member, or a run would wait for nobody. */
export function peopleProblems(
  source: LocatedUnchecked,
  members: Members,
  severity: Problem['severity'],
): Problem[] {
  return strangersIn(source, members).map(({ person, path }) => {
    const what = isAccountHandle(person) ? 'a service account' : 'a member';
    const message = `${person} is not ${what} of this workspace${didYouMean(person, members.keys())}`;
    return problemAt(source, { severity, path, message });
  });
}

/** Replaces people in the valid definitions, in place. Text that only mentions an address stays as it is. */
export function withStandIns(read: ReadResult, standIns: StandIn[]): ReadResult {
  if (standIns.length === 0) return read;
  const chosen = new Map(standIns.map(({ from, to }) => [from.toLowerCase(), spellPerson(to)]));
  const standIn = (person: string = ''): string => chosen.get(person.toLowerCase()) ?? person;
  const problems = read.definitions.flatMap((source) => {
    let naming = source.definition as Naming;
    for (const [path, people] of listsOf(naming))
      naming = withValue(naming, path, [...new Set(people.map(standIn))]);
    if (naming.notify)
      naming = { ...naming, notify: naming.notify.map((each) => ({ ...each, to: standIn(each?.to) })) };
    if (naming === source.definition) return [];
    Object.assign(source.definition, naming);
    // One person in the place of two can leave a quorum out of reach.
    const again = readDefinitions([{ path: source.file, text: JSON.stringify(source.definition) }]);
    return again.problems
      .filter(isError)
      .map(({ field, message }) => ({ ...errorAt(source, [], message), field }));
  });
  return { ...read, problems: [...read.problems, ...problems] };
}
