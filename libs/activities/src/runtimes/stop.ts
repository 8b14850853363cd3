import { setTimeout as sleep } from 'node:timers/promises';
import { type Detached, NoAnswer, RuntimeFailure } from '@forge/clients';
import { ForgeError, LIMITS, messageOf } from '@forge/domain';
import type { Platform } from '@forge/services';
import {
  findRows,
  inRunTree,
  loadDocuments,
  loadPlan,
  mirrorUsage,
  readCall,
  RuntimeTurn,
  updateCall,
} from '@forge/services/journal';
import { Connection } from './connection';

const POLL_MS = 1000;

type Outcome = Awaited<ReturnType<Detached['outcome']>>;

/** Stops a turn that its run has abandoned. False if the runtime must be tried again. */
export async function stopTurn(platform: Platform, id: string, signal: AbortSignal): Promise<boolean> {
  const { manager } = platform.db;
  const [turn] = await findRows(manager, RuntimeTurn, { id });
  const runtime = turn && (await loadDocuments(manager, [turn.versionId])).get(turn.versionId);
  if (!turn?.handle || runtime?.kind !== 'runtime') return true;
  let connection: Connection | undefined;
  try {
    connection = await Connection.open(platform, turn.workspaceId, runtime, { trusted: true, signal });
    const outcome =
      connection.link.detached && (await stopAndWait(connection.link.detached, turn.handle, signal));
    if (outcome) await recordLastWord(platform, connection, turn, outcome);
    return outcome !== undefined;
  } catch (error) {
    if (error instanceof NoAnswer) return false;
    if (!(error instanceof RuntimeFailure || error instanceof ForgeError)) throw error;
    platform.log.warn(
      { runId: turn.runId },
      `A turn could not be stopped. ${connection?.quote(error.message) ?? messageOf(error)}`,
    );
    return true;
  }
}

/** Stopping is cooperative, and the turn may yet complete. */
async function stopAndWait(runtime: Detached, handle: string, signal: AbortSignal): Promise<Outcome> {
  await runtime.stop(handle);
  for (
    const end = Date.now() + LIMITS.runtimeAnswerMs;
    Date.now() < end;
    await sleep(POLL_MS, undefined, { signal })
  ) {
    const outcome = await runtime.outcome(handle);
    if (outcome) return outcome;
  }
  return undefined;
}

async function recordLastWord(
  platform: Platform,
  { redact }: Connection,
  turn: RuntimeTurn,
  { end, usage }: NonNullable<Outcome>,
): Promise<void> {
  const plan = await loadPlan(platform.db.manager, turn.runId);
  if (!plan) return;
  await inRunTree(platform, plan.run, async (tx) => {
    if (usage) await mirrorUsage(tx, turn, usage);
    if (end.status !== 'completed') return;
    const call = await readCall(tx, turn);
    await updateCall(tx, call, { lateResults: [{ send: call.sends, text: redact.text(end.text) }] });
  });
}
