import type { TurnEnd, TurnEvent } from '@forge/clients';
import { cutText, type JsonObject, LIMITS, toText } from '@forge/domain';
import { Approval, type Call } from '@forge/services';
import {
  addCalls,
  type CallKey,
  closeApproval,
  findRows,
  mirrorUsage,
  nextCallPlace,
  readCall,
  readCalls,
  type RunTransaction,
  updateCall,
  updateVisit,
} from '@forge/services/journal';
import { failureOf } from '../failures';
import { askPermission, closeBlock } from './blocks';
import type { Connection } from './connection';
import type { Recording } from './recording';

const NOTE_CHARS = 2000;

/** Text must have been redacted already, as a secret can span two pieces. */
export async function recordEvent(recording: Recording, event: TurnEvent): Promise<void> {
  const { tx, work, connection, turn, progress } = recording;
  const at = { visit: turn.visit, item: turn.item, call: turn.number };
  const quoted = (message: string): string => cutText(connection.quote(message), NOTE_CHARS);
  switch (event.type) {
    case 'text':
      return event.text ? tx.emit(turn.runId, { type: 'text', ...at, text: event.text }) : undefined;
    case 'note':
      return tx.emit(turn.runId, {
        type: 'notice',
        visit: turn.visit,
        item: turn.item,
        message: quoted(event.message),
      });
    case 'pulse':
      return tx.emit(turn.runId, { type: 'runtime', ...at, message: quoted(event.message) });
    case 'tool':
      return openTool(recording, event);
    case 'args':
      return updateArgs(recording, event);
    case 'result':
      return closeTool(recording, event);
    case 'usage':
      return mirrorUsage(tx, turn, event.usage);
    case 'block':
      return askPermission(recording, event.block, event.standing);
    case 'unblocked':
      return closeBlock(recording, event.id, event.how);
    case 'reach':
      tx.reconsider(turn.runId);
      return updateVisit(tx, work.ref, { waitReason: event.reachable ? null : 'runtime' });
    case 'cursor':
      return void (progress.cursor = event.cursor);
    case 'end':
      for (const { block } of progress.blocks) await closeBlock(recording, block.id);
      return void (await endTurn(tx, turn, changesAt(event.end, connection)));
  }
}

function changesAt(end: TurnEnd, connection: Connection): Partial<Call> {
  if (end.status === 'completed')
    return { status: 'succeeded', result: { text: connection.redact.text(end.text) } };
  const code = ({ failed: 'runtime_error', stopped: 'cancelled', lost: 'lost' } as const)[end.status];
  return { status: 'failed', error: failureOf(code, connection.quote(end.reason)) };
}

/** With whatever it left open. */
export async function endTurn(tx: RunTransaction, turn: CallKey, changes: Partial<Call>): Promise<Call> {
  const { runId, visit, item, number } = turn;
  for (const tool of await readCalls(tx.manager, turn, { kind: 'runtimeTool', status: 'started' }))
    await updateCall(tx, tool, { status: 'abandoned' });
  for (const approval of await findRows(tx.manager, Approval, {
    runId,
    visit,
    item,
    call: number,
    kind: 'permission',
  })) {
    if (approval.status === 'pending' || (approval.status === 'approved' && !approval.spentAt)) {
      const comment = changes.error?.message ?? 'Its turn ended without an answer to this.';
      await closeApproval(tx, approval, { status: 'expired', decidedBy: null, comment });
    }
  }
  return updateCall(tx, await readCall(tx, turn), changes);
}

async function openTool(
  { tx, work, connection, turn, progress }: Recording,
  { id, name, args }: { id: string; name: string; args?: JsonObject },
): Promise<void> {
  const { runId, visit, item } = turn;
  if (++progress.toolCount > LIMITS.runtimeToolCalls) {
    const message = `Only its first ${LIMITS.runtimeToolCalls} tool calls are recorded.`;
    if (progress.toolCount === LIMITS.runtimeToolCalls + 1)
      tx.emit(runId, { type: 'notice', visit, item, message });
    return void progress.openTools.push({ id, number: null });
  }
  const { number } = await nextCallPlace(tx, turn);
  await addCalls(tx, [
    {
      runId,
      visit,
      item,
      number,
      key: 'call',
      kind: 'runtimeTool',
      status: 'started',
      startedAt: tx.now,
      attempt: work.ref.attempt,
      gate: 'none',
      repeatable: false,
      name: cutText(connection.redact.text(name), 200),
      request: { type: 'runtimeTool', args: args && argsToKeep(connection, args) },
    },
  ]);
  progress.openTools.push({ id, number });
}

async function updateArgs(
  { tx, connection, turn, progress }: Recording,
  { id, args }: Extract<TurnEvent, { type: 'args' }>,
): Promise<void> {
  const number = progress.openTools.find((tool) => tool.id === id)?.number;
  if (!number) return;
  const request = { type: 'runtimeTool', args: argsToKeep(connection, args) } as const;
  await updateCall(tx, await readCall(tx, { ...turn, number }), { request });
}

function argsToKeep({ redact }: Connection, args: JsonObject): JsonObject {
  const shown = redact.value(args) as JsonObject;
  const text = toText(shown);
  return text.length > LIMITS.runtimeToolChars ? { cut: cutText(text, LIMITS.runtimeToolChars) } : shown;
}

async function closeTool(
  recording: Recording,
  result: Extract<TurnEvent, { type: 'result' }>,
): Promise<void> {
  const { tx, connection, turn, progress } = recording;
  const isIt = ({ id }: { id: string }): boolean => id === result.id;
  // Its start was among events that were missed.
  if (!progress.openTools.some(isIt)) await openTool(recording, result);
  const [{ number = null } = {}] = progress.openTools.splice(progress.openTools.findIndex(isIt), 1);
  if (number === null) return;
  const text = cutText(connection.redact.text(result.text), LIMITS.runtimeToolChars);
  const changes: Partial<Call> = result.failed
    ? { status: 'failed', error: failureOf('tool_error', text || 'The tool failed.') }
    : { status: 'succeeded', result: { text } };
  await updateCall(tx, await readCall(tx, { ...turn, number }), changes);
}
