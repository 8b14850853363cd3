import { approvalOf, stepKind } from '../definitions/steps';
import { WHOLE_STEP } from '../flow';
import { LIMITS } from '../limits';
import { allStepsOf, readUndoId } from '../runs/parts';
import type { Failure, RunStatus } from '../runs/statuses';
import { groupBy } from '../values/group';
import type { Json } from '../values/json';
import {
  askedFor,
  asksBeforeCall,
  isAnswered,
  isOfDefinition,
  isSameTarget,
  lacksAnswer,
  OWN_CALL,
  replyOptionsOf,
} from './answers';
import { changedFields, type FieldChange, isSameValue } from './fields';
import { byKind, type Difference, type DifferenceKind } from './names';
import type { CallRow, RecordedVisit, RunRecord } from './record';

/** A fan-out can differ in the same way for thousands of items. */
const EXAMPLES = 5;

/** Such a step shows only in what other steps do with it. */
const UNSEEN_KINDS = ['set', 'code', 'steps', 'parallel'];

const ENDINGS: Partial<Record<RunStatus, string>> = {
  succeeded: 'succeed',
  failed: 'fail',
  rejected: 'be rejected',
  cancelled: 'be cancelled',
};

/** Why a replayed run was given up. The first line of the message is the difference's summary. */
export function stopOfReplay(summary: string, detail?: string): Failure {
  return { code: 'no_answer', message: `This replay ${summary}.${detail ? `\n${detail}` : ''}` };
}

export function differenceOfStop({ code, message }: Failure): Difference {
  const said = code === 'no_answer' ? /^This replay (.*)\.(?:\n([^]*))?$/.exec(message) : null;
  const summary = said?.[1] ?? 'could not be followed to the end';
  return ofRun('noAnswer', summary, changedFields(undefined, said ? said[2] : message));
}

export function ofRun(kind: DifferenceKind, summary: string, fields: FieldChange[]): Difference {
  return { kind, summary, source: null, stepId: null, fields };
}

export function nameOfStep(id: string): string {
  const { stepId, role } = readUndoId(id);
  return role ? `the undo of ${stepId}` : `the step ${id}`;
}

function at(
  visit: RecordedVisit,
  kind: DifferenceKind,
  summary: string,
  fields: FieldChange[] = [],
): Difference {
  return { kind, summary, source: visit.definition.name, stepId: visit.id, fields };
}

/** The name of a request or of a mail has one run's values in it, so those go by their step. */
function deedOf({ id }: RecordedVisit, { name, request }: CallRow): string {
  switch (request.type) {
    case 'http':
      return `send the ${request.http.method} request of ${nameOfStep(id)}`;
    case 'mail':
      return `send the mail of ${nameOfStep(id)}`;
    case 'notify':
      return `post to ${request.notify.channel}`;
    case 'run':
    case 'sql':
      return `run ${name}`;
    case 'runtime':
      return `give a turn to the runtime ${name}`;
    default:
      return `call ${name}`;
  }
}

/** A step's retries, and a runtime's turns, count as one. A search or the loading of a skill is no effect. */
function effectsOf(visit: RecordedVisit | undefined): CallRow[] {
  const made = (visit?.calls ?? []).filter(
    ({ kind, request, status, sends }) =>
      ['tool', 'run', 'runtime'].includes(kind) &&
      request.type !== 'attachedTool' &&
      (status === 'succeeded' || sends > 0),
  );
  return made.filter(({ key, kind }, index) => index === 0 || (key !== OWN_CALL && kind !== 'runtime'));
}

function compareEffects(was: RecordedVisit | undefined, now: RecordedVisit | undefined): Difference[] {
  const left = effectsOf(was);
  const take = (matches: (call: CallRow) => boolean): CallRow | undefined => {
    const index = left.findIndex(matches);
    return index < 0 ? undefined : left.splice(index, 1)[0];
  };
  const askedThen = (call: CallRow): Json => askedFor(call, was?.input ?? null);
  const found: Difference[] = [];

  if (now) {
    const unlike = effectsOf(now).filter(
      (call) =>
        !take((old) => isSameTarget(old, call) && isSameValue(askedThen(old), askedFor(call, now.input))),
    );
    for (const call of unlike) {
      const deed = deedOf(now, call);
      const old = take((each) => was !== undefined && deedOf(was, each) === deed);
      const fields = changedFields(old && askedThen(old), askedFor(call, now.input));
      found.push(
        old
          ? at(now, 'arguments', `would ${deed} with other values`, fields)
          : at(now, 'effect', `would now ${deed}`, fields),
      );
    }
  }
  if (!was || now?.isCut) return found;
  // A call that was lost with its step is not made again in a replay that fails the same way.
  const dropped = left.filter((call) => isAnswered(call) || now?.status !== was.status);
  return found.concat(
    dropped.map((call) =>
      at(was, 'effect', `would no longer ${deedOf(was, call)}`, changedFields(askedThen(call), undefined)),
    ),
  );
}

function toolsCalledIn({ calls }: RecordedVisit): string[] {
  return [...new Set(calls.filter(({ request }) => request.type === 'tool').map(({ name }) => name))];
}

function compareReplyOptions(was: RecordedVisit, now: RecordedVisit): Difference[] {
  const before = toolsCalledIn(was);
  return toolsCalledIn(now).flatMap((name) => {
    const fields = changedFields(replyOptionsOf(was.pinned, name), replyOptionsOf(now.pinned, name));
    return before.includes(name) && fields.length > 0
      ? at(now, 'arguments', `would read the reply of ${name} otherwise`, fields)
      : [];
  });
}

function asksOfEachCall({ step }: RecordedVisit): boolean {
  return approvalOf(step)?.eachCall === true;
}

function asksPerson(visit: RecordedVisit | undefined): boolean {
  return visit?.item === WHOLE_STEP && visit.input !== null && approvalOf(visit.step) !== undefined;
}

function compareApprovals(was: RecordedVisit | undefined, now: RecordedVisit | undefined): Difference[] {
  const visit = now ?? was;
  if (!visit) return [];
  const say = (asks: boolean, about: string): Difference =>
    at(visit, 'approval', `would ${asks ? 'now' : 'no longer'} ask for approval ${about}`);
  const ofStep =
    asksPerson(was) === asksPerson(now) || (now?.isCut && now.input === null)
      ? []
      : [say(asksPerson(now), `of ${nameOfStep(visit.id)}`)];
  if (!was || !now) return ofStep;
  const ofCalls =
    asksPerson(was) && asksPerson(now) && asksOfEachCall(was) !== asksOfEachCall(now)
      ? [say(asksOfEachCall(now), `of each call of ${nameOfStep(now.id)}`)]
      : [];
  const ofTools = toolsCalledIn(now)
    .filter((name) => asksBeforeCall(was.pinned, name) !== asksBeforeCall(now.pinned, name))
    .map((name) => say(asksBeforeCall(now.pinned, name), `to call ${name}`));
  return [...ofStep, ...ofCalls, ...ofTools];
}

function isPerformed(visit: RecordedVisit | undefined): visit is RecordedVisit {
  return visit !== undefined && visit.status !== 'skipped' && !(visit.isCut && visit.input === null);
}

/** Both failed, and now the version is the cause. A block is left out, as it fails with whichever of its parts is first. */
function hasNewFault(was: RecordedVisit, { status, error, calls }: RecordedVisit): boolean {
  const isBlock = calls.some(({ kind }) => kind === 'part');
  return status === 'failed' && !isBlock && isOfDefinition(error) && error?.code !== was.error?.code;
}

class Comparison {
  constructor(
    private readonly record: RunRecord,
    private readonly replay: RunRecord,
    private readonly wasStopped: boolean,
  ) {}

  ofVisits(): Difference[] {
    const { record, replay } = this;
    const dropped = [...record.visits.values()].filter(
      (was) => !replay.visits.has(was.place) && !this.isUnreached(was),
    );
    return [
      ...[...replay.visits.values()].flatMap((now) => this.ofVisit(record.visits.get(now.place), now)),
      ...dropped.flatMap((was) => this.ofVisit(was, undefined)),
      ...[...replay.runs.values()].flatMap(({ visits }) => this.ofOrder(visits)),
    ];
  }

  /** The replay was cut short before this visit, as a branch is when another fails. It may or may not have got there. */
  private isUnreached(was: RecordedVisit): boolean {
    const { record, replay } = this;
    const isOpen = (visit: RecordedVisit): boolean =>
      replay.visits.get(visit.place)?.isCut ?? this.isUnreached(visit);
    if (was.holder) return !replay.visits.get(was.holder.place)?.input && isOpen(was.holder);
    if (was.undoes && isOpen(was.undoes)) return true;
    const [then, now] = [record.runs.get(was.runKey), replay.runs.get(was.runKey)];
    if (!now) return then?.starter ? isOpen(then.starter) : this.wasStopped;
    return (
      now.isCut && !then?.visits.some(({ number, place }) => number > was.number && replay.visits.has(place))
    );
  }

  private ofVisit(was: RecordedVisit | undefined, now: RecordedVisit | undefined): Difference[] {
    // Which items had begun when their step ended is a matter of timing.
    if (was?.startedAt === null && was.isCut) return [];
    if (now?.startedAt === null && now.isCut) return [];
    const seen = [
      ...compareEffects(was, now),
      ...(was && now ? compareReplyOptions(was, now) : []),
      ...compareApprovals(was, now),
    ];
    const path = this.ofPath(was, now, seen.length > 0);
    const unanswered =
      now && now.calls.some(({ kind, result }) => kind !== 'part' && kind !== 'run' && lacksAnswer(result))
        ? [at(now, 'noAnswer', `would need an answer at ${nameOfStep(now.id)} that the record lacks`)]
        : [];
    return [...seen, ...path, ...unanswered];
  }

  private ofPath(
    was: RecordedVisit | undefined,
    now: RecordedVisit | undefined,
    isSaid: boolean,
  ): Difference[] {
    if (isPerformed(was) && isPerformed(now)) {
      const step = nameOfStep(now.id);
      if (stepKind(now.step) === 'wait' && !isSameValue(was.input, now.input))
        return [
          at(
            now,
            'arguments',
            `would wait otherwise at ${step}`,
            changedFields(was.input as Json, now.input as Json),
          ),
        ];
      if (was.isCut || now.isCut) return [];
      const fields = changedFields(was.error?.message, now.error?.message);
      if (was.status !== now.status)
        return [at(now, 'path', `would now ${ENDINGS[now.status]} at ${step}`, fields)];
      return hasNewFault(was, now)
        ? [at(now, 'path', `would fail for another reason at ${step}`, fields)]
        : [];
    }
    const visit = [now, was].find(isPerformed);
    if (!visit || (now?.isCut && visit === was)) return [];
    const step = nameOfStep(visit.id);
    if (visit === now && now.status === 'failed' && !now.isCut)
      return [at(now, 'path', `would now fail at ${step}`, changedFields(undefined, now.error?.message))];
    if (isSaid || this.isUnseen(visit, visit === now)) return [];
    const [more, less] = visit.holder
      ? [`would now give an item to ${step}`, `would no longer give an item to ${step}`]
      : visit.place.endsWith('#1') || visit.undoes
        ? [`would now go through ${step}`, `would no longer go through ${step}`]
        : [`would go through ${step} more often`, `would go through ${step} less often`];
    const item = visit.holder && visit.itemValue;
    return visit === now
      ? [at(visit, 'path', more, changedFields(undefined, item))]
      : [at(visit, 'path', less, changedFields(item, undefined))];
  }

  /** A step that only computes, and that only one of the versions has. */
  private isUnseen({ step, id, definition: { name } }: RecordedVisit, isNew: boolean): boolean {
    if (!UNSEEN_KINDS.includes(stepKind(step))) return false;
    const { record, replay } = this;
    const { pinned } = (isNew ? record : replay).top.row;
    if (!pinned.has('runnable', name)) return true;
    return !allStepsOf(pinned.get('runnable', name).document).some((each) => each.id === id);
  }

  private ofOrder(visits: RecordedVisit[]): Difference[] {
    const latest = new Map<string, RecordedVisit>();
    for (const now of visits) {
      const was = this.record.visits.get(now.place);
      // Undos follow the order in which their steps ended, which for branches and items is a matter of timing.
      if (!isPerformed(was) || !isPerformed(now) || now.undoes || UNSEEN_KINDS.includes(stepKind(now.step)))
        continue;
      const before = latest.get(was.runKey);
      if (before && before.number > was.number)
        return [
          at(now, 'path', `would now go through ${nameOfStep(before.id)} before ${nameOfStep(now.id)}`),
        ];
      latest.set(was.runKey, was);
    }
    return [];
  }
}

function compareEnds({ top: { row: was } }: RunRecord, { top: { row: now } }: RunRecord): Difference[] {
  if (was.status !== now.status) {
    const fields = changedFields(
      { status: was.status, ...(was.error && { error: was.error.message }) },
      { status: now.status, ...(now.error && { error: now.error.message }) },
    );
    return [ofRun('status', `would now ${ENDINGS[now.status]}`, fields)];
  }
  const fields =
    now.status === 'succeeded' && !lacksAnswer(now.output) ? changedFields(was.output, now.output) : [];
  return fields.length > 0 ? [ofRun('output', 'would give another output', fields)] : [];
}

/** What ended the replay early, other than what ended the real run. */
function stopOf(record: RunRecord, { top, runs }: RunRecord): Failure | undefined {
  const stop = [...runs.values()].find(({ row }) => row.error?.code === 'no_answer')?.row.error;
  const isOwnCut = top.isCut && top.row.error?.message !== record.top.row.error?.message;
  return stop ?? (isOwnCut ? top.row.error : undefined) ?? undefined;
}

/** Where a replay differs from the run that it followed: a few examples of each kind, the weightiest first. */
export function compareRecords(record: RunRecord, replay: RunRecord): Difference[] {
  const stop = stopOf(record, replay);
  const all = [
    ...new Comparison(record, replay, stop !== undefined).ofVisits(),
    ...(stop && replay.top.isCut ? [] : compareEnds(record, replay)),
    ...(stop ? [differenceOfStop(stop)] : []),
  ];
  const alike = [...groupBy(all.sort(byKind), ({ summary }) => summary).values()];
  const each = alike.length * EXAMPLES > LIMITS.replayDifferences ? 1 : EXAMPLES;
  return alike.flatMap((found) => found.slice(0, each)).slice(0, LIMITS.replayDifferences);
}
