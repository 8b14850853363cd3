import { randomUUID } from 'node:crypto';
import {
  asPart,
  checkValue,
  emptyScope,
  type FileValue,
  fillLabels,
  fillText,
  joinLabels,
  readLabels,
  firstPosition,
  ForgeError,
  hasDraft,
  isFileValue,
  isSameFile,
  type Json,
  type JsonObject,
  NO_ORIGIN,
  originOf,
  outlineOf,
  type PinnedSet,
  resolveVariables,
  type Runnable,
  type RunPart,
  ValueError,
} from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { giveFiles, type GivenFile, whyTooMuch } from '../files/given';
import { Run } from '../journal/entities';
import type { RunFacts, RunPlan } from '../journal/plan';
import type { Actor } from '../platform/platform';
import { Table } from '../platform/table';
import { currentTraceParent } from '../platform/tracing';
import { idsIn, requireMayStart, RESTRICTED } from './may-start';

const MEMORY_KEY_LENGTH = 500;

/** A run that is about to be accepted. */
export type NewRun = Omit<RunFacts, 'createdAt'> &
  Partial<Pick<Run, 'behindIds' | 'onlyIds'>> & {
    /** The files that it has from its start, which are stored with its row. */
    given?: GivenFile[];
  };

export interface RunValues {
  vars?: JsonObject | null;
  input?: Json;
  /** Over those of its definition. */
  labels?: JsonObject | null;
}

export interface RunStart extends RunValues {
  /** They become `run.files`. A file in `vars` or `input` can be opened only if it is here or among `keptFiles`. */
  files?: GivenFile[];
  /** Those of an earlier run, which this one may open too. */
  keptFiles?: FileValue[];
  /** Those of the earlier messages that came with the request. */
  alsoGiven?: GivenFile[];
}

export function asBadInput<T>(field: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof ValueError ? new ForgeError('BAD_INPUT', error.message, { field }) : error;
  }
}

export function requireValue(value: Json, field: string): void {
  asBadInput(field, () => checkValue(value, `The ${field}`));
}

export function requireMemoryKey(key: string): string {
  if (key.length <= MEMORY_KEY_LENGTH && key.isWellFormed() && !key.includes('\0')) return key;
  throw new ForgeError('BAD_INPUT', `A memory key must be text of at most ${MEMORY_KEY_LENGTH} characters.`);
}

/** Of the given variables, those that this version has. */
export function declaredVariables(definition: Runnable, vars: JsonObject): JsonObject {
  return Object.fromEntries(
    Object.entries(vars).filter(([name]) => Object.hasOwn(definition.variables ?? {}, name)),
  );
}

function valuesOf(
  pinned: PinnedSet,
  definition: Runnable,
  given: RunValues,
): Pick<NewRun, 'vars' | 'input' | 'memoryKey' | 'labels'> {
  const input = given.input ?? '';
  requireValue(input, 'input');
  requireValue(given.vars ?? {}, 'vars');
  const vars = resolveVariables(definition.variables, given.vars ?? {});
  const scope = { ...emptyScope(vars, input), config: pinned.configOf(definition) };
  const key = asBadInput('input', () => fillText(definition.memoryKey ?? '', scope));
  const labels = joinLabels(fillLabels(definition.labels, scope), readLabels(given.labels));
  return { vars, input, labels, memoryKey: requireMemoryKey(key) };
}

function filesOf({ files = [], keptFiles = [], alsoGiven = [] }: RunStart): Pick<NewRun, 'files' | 'given'> {
  const given = [...keptFiles.map((value) => ({ value, isKept: true })), ...alsoGiven, ...files];
  const sizes = new Map(given.map(({ value }) => [value.file, value.size]));
  const refusal = whyTooMuch([...sizes.values()]);
  if (refusal) throw new ForgeError('TOO_LARGE', refusal);
  return { given, files: files.length > 0 ? files.map(({ value }) => value) : null };
}

function requireGiven({ variables = {} }: Runnable, vars: JsonObject, given: GivenFile[] = []): void {
  for (const [name, { type }] of Object.entries(variables)) {
    const file = vars[name];
    if (type !== 'file' || !isFileValue(file) || given.some(({ value }) => isSameFile(value, file))) continue;
    throw new ForgeError(
      'BAD_INPUT',
      `The variable "${name}" names a file that the run was not given. Send the file itself, or list its id in fileIds.`,
      { field: 'vars' },
    );
  }
}

/** What only some ways of starting a run fill in. */
const UNATTACHED = {
  triggerId: null,
  issueId: null,
  dispatchPath: null,
  context: null,
  prelude: null,
  notices: null,
  idempotencyKey: null,
  conversationId: null,
  retryOf: null,
  resumesFrom: null,
} satisfies Partial<NewRun>;

/** A top-level run of a pinned agent or workflow. */
export function composeRun(
  actor: Pick<
    Actor,
    'workspaceId' | 'userId' | 'role' | 'starterRole' | 'agent' | 'within' | 'behindIds' | 'only'
  >,
  pinned: PinnedSet,
  name: string,
  given: RunStart & { isChild?: true },
): NewRun {
  const { document, definitionId, version, trusted } = pinned.get('runnable', name);
  if (actor.within?.capped) {
    throw new ForgeError(
      'FORBIDDEN',
      'A run with a spend cap cannot start one outside that cap. Use a co-agent or a call step.',
    );
  }
  const id = randomUUID();
  const vouchers = pinned.vouchersNamedBy(document);
  const values = { ...valuesOf(pinned, document, given), ...filesOf(given) };
  if (!given.isChild) requireGiven(document, values.vars, values.given);
  return {
    ...UNATTACHED,
    ...values,
    id,
    workspaceId: actor.workspaceId,
    definitionId,
    version,
    pins: pinned.pins,
    trusted: trusted && vouchers.every((each) => each.trusted) && (actor.within?.trusted ?? true),
    trigger: 'manual',
    scheduledAt: null,
    notify: document.notify ?? null,
    actorId: actor.userId,
    actorRole: actor.role,
    starterRole: actor.starterRole ?? null,
    behindIds: actor.behindIds,
    onlyIds: actor.only,
    viaAgentId: actor.agent?.id ?? null,
    privateTo: pinned.readsPrivately(document) ? actor.userId : null,
    parentId: null,
    part: null,
    ownerId: null,
    rootId: id,
    rootDefinitionId: definitionId,
    lineage: [id],
    eachCall: null,
    sentBefore: null,
    firstTryId: id,
    position: firstPosition(outlineOf(document)),
    spendCapUsd: document.limits?.spendUsd ?? null,
    callerIds: null,
    sharedCapId: null,
    maxConcurrency: document.limits?.concurrency ?? null,
    traceParent: currentTraceParent(),
    ...NO_ORIGIN,
    ofDraft: hasDraft(pinned.pins),
  };
}

/** A run under another: it has the same actor, pins and privacy, and is trusted only if its caller is. */
export function composeChild(
  { run, pinned, policy }: RunPlan,
  name: string,
  given: RunValues,
  callerTrusted: boolean,
): NewRun {
  const actor = { workspaceId: run.workspaceId, userId: run.actorId, role: run.actorRole };
  const newRun = composeRun(actor, pinned, name, { ...given, isChild: true });
  return {
    ...newRun,
    trusted: newRun.trusted && callerTrusted,
    trigger: policy.follows ? 'replay' : 'run',
    starterRole: run.starterRole,
    scheduledAt: run.scheduledAt,
    privateTo: run.privateTo,
    ...originOf(run),
    sharedCapId: run.sharedCapId,
    // Two runs that call each other's definitions could wait for each other's turns for ever.
    maxConcurrency: null,
    traceParent: run.traceParent,
    notify: policy.script ? null : newRun.notify,
    parentId: run.id,
    rootId: run.rootId,
    rootDefinitionId: run.rootDefinitionId,
    lineage: [...run.lineage, newRun.id],
  };
}

/** A run of a part of its parent's definition. It draws on its parent's caps, and tells nobody of its end. */
export function composePart({ run, pinned }: RunPlan, part: RunPart, firstStep?: string): NewRun {
  const id = randomUUID();
  const isInner = part.kind === 'inner';
  return {
    ...UNATTACHED,
    ...originOf(run),
    workspaceId: run.workspaceId,
    definitionId: run.definitionId,
    version: run.version,
    pins: run.pins,
    trusted: run.trusted,
    scheduledAt: run.scheduledAt,
    actorId: run.actorId,
    actorRole: run.actorRole,
    viaAgentId: run.viaAgentId,
    privateTo: run.privateTo,
    rootId: run.rootId,
    rootDefinitionId: run.rootDefinitionId,
    eachCall: run.eachCall,
    memoryKey: run.memoryKey,
    sharedCapId: run.sharedCapId,
    traceParent: run.traceParent,
    id,
    part,
    callerIds: run.callerIds,
    starterRole: run.starterRole,
    trigger: isInner ? 'part' : 'cleanup',
    parentId: run.id,
    ownerId: isInner ? (run.ownerId ?? run.id) : null,
    lineage: [...run.lineage, id],
    firstTryId: id,
    position: firstPosition(outlineOf(asPart(pinned.byId(run.definitionId), part)), [], firstStep),
    vars: {},
    input: null,
    files: null,
    labels: null,
    notify: null,
    sentBefore: null,
    spendCapUsd: null,
    maxConcurrency: null,
  };
}

/** Undefined if a run with its idempotency key exists. */
export async function insertRun(
  manager: EntityManager,
  { given = [], ...newRun }: NewRun,
): Promise<Run | undefined> {
  const insertUnlessRestricted = (ids: string[]): Promise<Pick<Run, 'createdAt'>[]> =>
    new Table(manager, Run).insert(
      newRun,
      `WHERE NOT EXISTS (SELECT FROM ${RESTRICTED}) ON CONFLICT DO NOTHING RETURNING created_at AS "createdAt"`,
      [ids],
    );
  // Most runs use nothing that has a `runnableBy`, and need no other statement to show it.
  let [row] = await insertUnlessRestricted(idsIn(newRun.pins));
  if (!row) {
    await requireMayStart(manager, newRun);
    [row] = await insertUnlessRestricted([]);
  }
  const createdAt = row?.createdAt;
  if (!createdAt) return undefined;
  if (given.length > 0) await giveFiles(manager, newRun, given);
  const spend = { reservedUsd: 0, costUsd: 0, costUnknown: false, inputTokens: 0, outputTokens: 0 };
  const unstarted = {
    output: null,
    error: null,
    lastSeq: 0,
    wakesParent: false,
    startedAt: null,
    endedAt: null,
    windingDown: null,
    heirId: null,
    behindIds: newRun.behindIds ?? [],
    onlyIds: newRun.onlyIds ?? null,
  };
  return { ...newRun, ...spend, ...unstarted, status: 'queued', createdAt, checkedAt: createdAt };
}
