import {
  asDispatched,
  asPart,
  outlineOf,
  parseDuration,
  PinnedSet,
  type Pins,
  policyOf,
  type RunInput,
  type Runnable,
  type RunPolicy,
  withoutClocks,
} from '@forge/domain';
import { LRUCache } from 'lru-cache';
import type { EntityManager } from 'typeorm';
import { CACHE_BOUNDS, loadDocuments } from '../definitions/documents';
import type { Message } from '../platform/outbox';
import { Table } from '../platform/table';
import { Run } from './entities';

type Changing =
  | 'status'
  | 'output'
  | 'error'
  | 'startedAt'
  | 'endedAt'
  | 'checkedAt'
  | 'lastSeq'
  | 'wakesParent'
  | 'windingDown'
  | 'heirId'
  | 'behindIds'
  | 'onlyIds';
type Spend = 'reservedUsd' | 'costUsd' | 'costUnknown' | 'inputTokens' | 'outputTokens';

/** The part of a run that is settled when it is accepted. */
export type RunFacts = Omit<Run, Changing | Spend>;

export interface RunPlan {
  run: RunFacts;
  /** Of a part, with only that part's steps. */
  definition: Runnable;
  /** Of a part: the runs that it is a part of, nearest first. */
  enclosing: RunFacts[];
  /** The last of those, or else the run itself. */
  whole: RunFacts;
  pinned: PinnedSet;
  policy: RunPolicy;
}

// A run's facts never change, so each process may keep its own copy.
const facts = new LRUCache<string, RunFacts>(CACHE_BOUNDS);

export async function openPins(manager: EntityManager, pins: Pins): Promise<PinnedSet> {
  const versionIds = Object.values(pins.definitions).map((pin) => pin.versionId);
  const documents = await loadDocuments(manager, versionIds);
  if (pins.standIn) documents.set(pins.standIn.versionId, pins.standIn.document);
  return new PinnedSet(pins, documents);
}

export async function loadFacts(manager: EntityManager, runId: string): Promise<RunFacts | undefined> {
  let run = facts.get(runId);
  if (!run) {
    [run] = await new Table(manager, Run).find({ id: runId });
    if (run) facts.set(runId, run);
  }
  return run;
}

async function enclosingOf(manager: EntityManager, { part, parentId }: RunFacts): Promise<RunFacts[]> {
  const parent = part && parentId ? await loadFacts(manager, parentId) : undefined;
  return parent ? [parent, ...(await enclosingOf(manager, parent))] : [];
}

export async function planOf(manager: EntityManager, run: RunFacts): Promise<RunPlan> {
  const pinned = await openPins(manager, run.pins);
  const enclosing = await enclosingOf(manager, run);
  const whole = enclosing.at(-1) ?? run;
  // They can be megabytes, and a block can have thousands of items, so a part's row has no copy.
  const { vars, input, files, context } = whole;
  return {
    run: run.part ? { ...run, vars, input, files, context } : run,
    enclosing,
    whole,
    pinned,
    policy: policyOf(run),
    definition: asPart(asDispatched(pinned.byId(run.definitionId), run.dispatchPath), run.part),
  };
}

export async function loadPlan(manager: EntityManager, runId: string): Promise<RunPlan | undefined> {
  const run = await loadFacts(manager, runId);
  return run && planOf(manager, run);
}

/** Someone is reading the top-level run's reply as it is written. */
export function isWatched({ conversationId, prelude }: RunFacts): boolean {
  return Boolean(conversationId ?? prelude);
}

/** The agents and workflows within which a step of the run is done. `agentId` is of the agent that performs it. */
export function withinIdsOf(
  { rootDefinitionId, callerIds, definitionId }: RunFacts,
  agentId?: string,
): string[] {
  return [...new Set([rootDefinitionId, ...(callerIds ?? []), definitionId, agentId ?? definitionId])];
}

/** In epoch milliseconds. */
export function deadlineOf(run: RunFacts, { limits }: Runnable): number | undefined {
  return limits?.timeout ? run.createdAt.getTime() + parseDuration(limits.timeout) : undefined;
}

export function workflowInputOf(run: RunFacts, definition: Runnable): RunInput {
  const performed = asPart(asDispatched(definition, run.dispatchPath), run.part);
  if (policyOf(run).follows)
    return { runId: run.id, outline: withoutClocks(outlineOf(performed)), position: run.position };
  return {
    runId: run.id,
    outline: outlineOf(performed),
    position: run.position,
    deadline: deadlineOf(run, performed),
    watched: run.issueId ? true : undefined,
    chat: isWatched(run) ? true : undefined,
  };
}

/** The message that starts a new top-level run. */
export function startOf(run: RunFacts, definition: Runnable): Message {
  const { id: runId, workspaceId, definitionId } = run;
  return {
    kind: 'start',
    runId,
    known: { input: workflowInputOf(run, definition), workspaceId, definitionId },
  };
}
