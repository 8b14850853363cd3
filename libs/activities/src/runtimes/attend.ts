import { setTimeout as sleep } from 'node:timers/promises';
import { NoAnswer, type TurnEvent } from '@forge/clients';
import { isOpenCall, StreamRedactor } from '@forge/domain';
import { Approval, type Call, isOutage, topics } from '@forge/services';
import { getRow, readCall, readProgress, RuntimeTurn, updateRows } from '@forge/services/journal';
import { Rejection } from '../failures';
import { OUTAGE_PAUSE_MS, requireNotDraining, Superseded } from '../harness';
import type { Work } from '../work/work';
import { type Answer, lapse, reviewBlocks, unspend } from './blocks';
import type { Connection } from './connection';
import { recordEvent } from './record';
import type { Recording } from './recording';

/** The longest that a deadline, a poll or a lost wake-up waits to be noticed. */
const TICK_MS = 1000;
const BATCH_MS = 80;

/** Follows a turn to its end: records its events, and carries people's answers to it. Returns its call. */
export async function attend(work: Work, connection: Connection, turn: RuntimeTurn): Promise<Call> {
  const { link, signal } = connection;
  const { cursor, openTools, blocks } = turn.progress;
  const text = new StreamRedactor([...connection.secrets.values()]);
  const commit = committer(work, connection, turn);
  const stopListening = work.activity.platform.wakeups.listen(topics.run(turn.runId), connection.wake);
  link.detached?.follow({ handle: turn.handle ?? '', cursor, openTools: openTools.length, blocks });
  try {
    for (;;) {
      signal.throwIfAborted();
      await link.detached?.poll();
      const events = joinTexts(connection.take(), text);
      const next = await commit(async (recording) => {
        for (const event of events) await recordEvent(recording, event);
        const answers = await reviewBlocks(recording);
        const call = await readCall(recording.tx, turn);
        return answers instanceof Rejection || isOpenCall(call.status) ? answers : call;
      });
      if (next instanceof Rejection) throw next;
      if (!Array.isArray(next)) return next;
      for (const answer of next) await tell(connection, commit, answer);
      // It may take hours, and goes on without this worker.
      if (link.detached) requireNotDraining(work.activity);
      await sleep(BATCH_MS);
      await connection.idle(TICK_MS);
    }
  } finally {
    stopListening();
  }
}

/** Of a batch's cursors only the last counts, and the others would keep its pieces of text apart. */
function joinTexts(events: TurnEvent[], redactor: StreamRedactor): TurnEvent[] {
  const joined: TurnEvent[] = [];
  for (const event of events.filter(({ type }) => type !== 'cursor')) {
    const last = joined.at(-1);
    if (event.type !== 'text') joined.push(event);
    else if (last?.type === 'text') last.text += redactor.write(event.text);
    else joined.push({ type: 'text', text: redactor.write(event.text) });
  }
  return [...joined, ...events.filter(({ type }) => type === 'cursor').slice(-1)];
}

type Commit = <T>(write: (recording: Recording) => Promise<T>) => Promise<T>;

/**
 * Starting over would cost a piped turn its process, so an outage is waited out here. A commit whose reply was lost
 * is told apart by its number, and gives what it gave then.
 */
function committer(work: Work, connection: Connection, turn: RuntimeTurn): Commit {
  let { batch } = turn.progress;
  return async <T>(write: (recording: Recording) => Promise<T>) => {
    let result: T;
    for (batch++; ; await sleep(OUTAGE_PAUSE_MS, undefined, { signal: connection.signal })) {
      try {
        return await work.commit(async (tx) => {
          const progress = await readProgress(tx, turn.id);
          if (!progress) throw new Superseded();
          if (progress.batch >= batch) return result;
          const before = JSON.stringify(progress);
          result = await write({ tx, work, connection, turn, progress });
          if (tx.topics.size > 0 || JSON.stringify(progress) !== before)
            await updateRows(tx.manager, RuntimeTurn, { id: turn.id }, { progress: { ...progress, batch } });
          return result;
        });
      } catch (error) {
        if (!isOutage(error)) throw error;
      }
    }
  };
}

async function tell({ link }: Connection, commit: Commit, answer: Answer): Promise<void> {
  let taken: boolean;
  try {
    taken = await link.answer(answer.block, answer.allow, answer.values);
  } catch (error) {
    if (!(error instanceof NoAnswer)) throw error;
    // One that may have arrived is sent again only if the runtime then says that it still waits.
    if (!error.sent) await commit(({ tx }) => unspend(tx, answer));
    return;
  }
  await commit(async ({ tx, progress }) => {
    for (const asked of progress.blocks) asked.open &&= asked.approvalId !== answer.approvalId;
    if (answer.allow && !taken)
      await lapse(tx, await getRow(tx.manager, Approval, { id: answer.approvalId }));
  });
}
