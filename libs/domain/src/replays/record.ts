import type { Runnable } from '../definitions/kinds';
import type { Step } from '../definitions/steps';
import { renamesBetween } from '../editing/align';
import type { Preview } from '../effects';
import { WHOLE_STEP } from '../flow';
import type { ApprovalStatus } from '../runs/approvals';
import type { CallRequest, CallResult } from '../runs/calls';
import { allStepsOf, readUndoId, type RunPart } from '../runs/parts';
import type { PinnedSet } from '../runs/pins';
import type { CallKind, CallStatus, ConditionResult, Failure, RunStatus } from '../runs/statuses';
import { groupBy } from '../values/group';
import type { Json, JsonObject } from '../values/json';
import {
  nameItems,
  placeOfChild,
  placeOfCleanup,
  placeOfItem,
  placeOfPart,
  placeOfUndo,
  placeOfVisit,
  type RunPlace,
  TOP_PLACE,
} from './places';

// A record is all that a run did, with the runs under it, arranged by place. A reused visit is as it was performed.

/** What a script took from the clock and from chance. */
export interface Chance {
  atMs: number;
  seed: number[];
}

export interface RunRow {
  id: string;
  parentId: string | null;
  retryOf: string | null;
  firstTryId: string;
  definitionId: string;
  rootDefinitionId: string;
  privateTo: string | null;
  part: RunPart | null;
  status: RunStatus;
  output: Json;
  error: Failure | null;
  createdAt: Date;
  scheduledAt: Date | null;
  pinned: PinnedSet;
}

interface AtVisit {
  runId: string;
  visit: number;
  item: number;
}

export interface VisitRow {
  runId: string;
  number: number;
  item: number;
  stepId: string;
  status: RunStatus;
  itemValue: Json;
  input: Preview | null;
  output: Json;
  error: Failure | null;
  conditions: ConditionResult[] | null;
  answer: JsonObject | null;
  memory: string | null;
  chance: Chance | null;
  reused: boolean;
  originRunId: string | null;
  originItem: number | null;
  startedAt: Date | null;
  endedAt: Date | null;
}

export interface CallRow extends AtVisit {
  number: number;
  key: string;
  kind: CallKind;
  name: string;
  status: CallStatus;
  sends: number;
  repeatable: boolean;
  inDoubt: boolean;
  request: CallRequest;
  result: CallResult | null;
  error: Failure | null;
  childRunId: string | null;
}

/** Of a step's own approval. `by` is null where time decided. */
export interface DecisionRow extends AtVisit {
  status: ApprovalStatus;
  by: string | null;
  comment: string | null;
  values: JsonObject | null;
}

/** Each list is in the order of its numbers, and the runs in that of their starts. */
export interface RecordRows {
  runs: RunRow[];
  visits: VisitRow[];
  calls: CallRow[];
  decisions: DecisionRow[];
  undos: { cleanupId: string; visit: number; of: AtVisit }[];
}

export interface RecordedRun {
  row: RunRow;
  /** The run that it is a part of, or else itself. */
  whole: RunRow;
  /** Something outside its steps ended it, such as a person or its time-out. */
  isCut: boolean;
  /** Without items. */
  visits: RecordedVisit[];
  /** The visit that started it. A clean-up has none. */
  starter?: RecordedVisit;
}

export interface RecordedVisit extends VisitRow {
  place: string;
  runKey: string;
  /** Its step's id in the version that the record was arranged for. */
  id: string;
  /** As the run that performed it had them. */
  step: Step;
  definition: Runnable;
  pinned: PinnedSet;
  /** The whole run that performed it, which for a reused visit is an earlier try. */
  performer: RunRow;
  calls: CallRow[];
  decision?: DecisionRow;
  /** It was ended from outside, so the record does not say how it would have gone on. */
  isCut: boolean;
  itemValues: Json[];
  /** Of an item: its step's visit. */
  holder?: RecordedVisit;
  /** Of an undo. */
  undoes?: RecordedVisit;
}

export interface RunRecord {
  top: RecordedRun;
  runs: Map<string, RecordedRun>;
  visits: Map<string, RecordedVisit>;
}

interface Arrangement {
  /** Steps get the ids that they have in these versions. */
  renamedFor?: PinnedSet;
  /** Items get the names that they have in this record. */
  pairedWith?: RunRecord;
}

const keyOf = (runId: string, visit: number, item: number): string => `${runId}/${visit}/${item}`;

function isCutRun({ status, error }: RunRow): boolean {
  if (status === 'cancelled') return true;
  const mayBeOutside = ['timeout', 'access_lost', 'internal', 'lost'].includes(error?.code ?? '');
  return mayBeOutside && !error?.message.startsWith('Step ');
}

/** Gives 1 the first time that it is asked about a name, then 2, and so on. */
function counter(): (name: string) => number {
  const counts = new Map<string, number>();
  return (name) => counts.set(name, (counts.get(name) ?? 0) + 1).get(name) ?? 1;
}

class Arranger {
  readonly runs = new Map<string, RecordedRun>();
  readonly visits = new Map<string, RecordedVisit>();
  private readonly performed = new Map<string, RecordedVisit>();
  private readonly renames = new Map<Runnable, Map<string, string>>();
  private readonly runRows;
  private readonly cleanups;
  private readonly visitRows;
  private readonly wholeVisits;
  private readonly items;
  private readonly calls;
  private readonly decisions;
  private readonly undos;

  constructor(
    { runs, visits, calls, decisions, undos }: RecordRows,
    private readonly arrangement: Arrangement,
  ) {
    const byVisit = ({ runId, visit, item }: AtVisit): string => keyOf(runId, visit, item);
    this.runRows = new Map(runs.map((run) => [run.id, run]));
    this.cleanups = groupBy(runs, ({ part, parentId }) => (part?.kind === 'cleanup' ? parentId : null));
    this.visitRows = new Map(visits.map((row) => [keyOf(row.runId, row.number, row.item), row]));
    this.wholeVisits = groupBy(visits, ({ runId, item }) => (item === WHOLE_STEP ? runId : null));
    this.items = groupBy(visits, (row) => (row.item === WHOLE_STEP ? null : `${row.runId}/${row.number}`));
    this.calls = groupBy(calls, byVisit);
    this.decisions = new Map(decisions.map((row) => [byVisit(row), row]));
    this.undos = new Map(undos.map(({ cleanupId, visit, of }) => [`${cleanupId}/${visit}`, byVisit(of)]));
  }

  addRun(runId: string, place: RunPlace, starter?: RecordedVisit): RecordedRun {
    const row = this.runRow(runId);
    const run: RecordedRun = { row, whole: this.wholeOf(row), isCut: isCutRun(row), visits: [], starter };
    if (!this.runs.has(place.key)) this.runs.set(place.key, run);
    const count = counter();
    for (const listed of this.wholeVisits.get(runId) ?? []) {
      const id = this.idNow(row, listed.stepId);
      const undoes = this.performed.get(this.undos.get(`${runId}/${listed.number}`) ?? '');
      const at = undoes ? placeOfUndo(undoes.place, id) : placeOfVisit(place, id, count(id));
      const items = this.items.get(`${runId}/${listed.number}`) ?? [];
      const itemValues = items.map(({ itemValue }) => itemValue);
      const holder = this.addVisit(listed, place, { place: at, id, itemValues, undoes });
      run.visits.push(holder);

      const { pairedWith } = this.arrangement;
      const names = pairedWith && nameItems(pairedWith.visits.get(at)?.itemValues ?? [], itemValues);
      for (const [index, item] of items.entries()) {
        const ofItem = placeOfItem(at, names?.[index] ?? String(index));
        this.addVisit(item, place, { place: ofItem, id, itemValues: [], holder });
      }
    }
    for (const { id } of this.cleanups.get(runId) ?? []) this.addRun(id, placeOfCleanup(place));
    return run;
  }

  private addVisit(
    listed: VisitRow,
    around: RunPlace,
    own: Pick<RecordedVisit, 'place' | 'id' | 'itemValues' | 'holder' | 'undoes'>,
  ): RecordedVisit {
    const row = this.originOf(listed);
    const run = this.runRow(row.runId);
    const key = keyOf(row.runId, row.number, row.item);
    const definition = run.pinned.byId(run.definitionId);
    const step = allStepsOf(definition).find(({ id }) => id === row.stepId);
    if (!step) throw new RangeError(`${definition.name} has no step ${row.stepId}`);
    const visit: RecordedVisit = {
      ...row,
      ...own,
      step,
      definition,
      runKey: around.key,
      pinned: run.pinned,
      performer: this.wholeOf(run),
      calls: this.calls.get(key) ?? [],
      decision: this.decisions.get(key),
      isCut: row.status === 'cancelled' || (isCutRun(run) && row.error?.message === run.error?.message),
    };
    if (!this.visits.has(own.place)) this.visits.set(own.place, visit);
    this.performed.set(key, visit);

    const count = counter();
    for (const { kind, key: callKey, name, childRunId } of visit.calls) {
      if (!childRunId || !this.runRows.has(childRunId)) continue;
      const place =
        kind === 'part'
          ? placeOfPart(around, own.place, callKey, count(callKey))
          : placeOfChild(own.place, name, count(name));
      this.addRun(childRunId, place, visit);
    }
    return visit;
  }

  private runRow(id: string): RunRow {
    const row = this.runRows.get(id);
    if (!row) throw new RangeError(`The record lacks the run ${id}`);
    return row;
  }

  private wholeOf(run: RunRow): RunRow {
    return run.part && run.parentId ? this.wholeOf(this.runRow(run.parentId)) : run;
  }

  private originOf(row: VisitRow): VisitRow {
    if (!row.reused) return row;
    const runId = row.originRunId ?? this.runRow(row.runId).retryOf ?? '';
    const origin = this.visitRows.get(keyOf(runId, row.number, row.originItem ?? row.item));
    return origin ? this.originOf(origin) : row;
  }

  private idNow({ pinned, definitionId }: RunRow, id: string): string {
    const then = pinned.byId(definitionId);
    const { renamedFor } = this.arrangement;
    if (!renamedFor?.has('runnable', then.name)) return id;
    const renames =
      this.renames.get(then) ?? renamesBetween(then, renamedFor.get('runnable', then.name).document);
    this.renames.set(then, renames);
    const { stepId } = readUndoId(id);
    return (renames.get(stepId) ?? stepId) + id.slice(stepId.length);
  }
}

export function arrangeRecord(rows: RecordRows, runId: string, arrangement: Arrangement = {}): RunRecord {
  const arranger = new Arranger(rows, arrangement);
  return { top: arranger.addRun(runId, TOP_PLACE), runs: arranger.runs, visits: arranger.visits };
}
