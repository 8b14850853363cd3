import assert from 'node:assert/strict';
import { until } from '../../support/until';
import type { World } from '../../support/world';
import { type Figures, megabytes, repeat } from '../measuring';
import { pageP95 } from '../pages';

const [WAITING, BATCH, AT_ONCE] = [10_000, 500, 20];

/** Real runs, each with its workflow open in Temporal. */
export async function waiting(world: World): Promise<Figures> {
  const { stack } = world;
  // So that its peak is this measure's.
  await stack.workers[0]!.kill();
  const { pid } = await stack.startWorker();
  const s = await world.scene();
  const member = await s.person('member');
  await s.define([{ steps: [{ id: 'sign', approval: { approvers: ['member'] } }] }]);

  const ids: string[] = [];
  const peaks = new Map<number, number>();
  while (ids.length < WAITING) {
    ids.push(...(await repeat(BATCH, AT_ONCE, () => s.start())));
    await until(async () => (await s.gql('{ inboxCount }')).inboxCount === ids.length, {
      timeoutMs: 600_000,
    });
    peaks.set(ids.length, megabytes(pid, 'VmHWM'));
  }
  const inbox = await pageP95(s, [s.key, member.key], 'Inbox', { closed: false, open: true, mine: true });

  // The oldest left the worker's cache long ago.
  await s.decideNext(ids[0]!);
  assert.equal((await s.ended(ids[0]!)).status, 'succeeded');
  return {
    halfWaitingWorkerMb: { label: "5,000 waiting: the worker's peak (MB)", value: peaks.get(WAITING / 2)! },
    waitingWorkerMb: {
      label: "10,000 waiting: the worker's peak (MB)",
      value: peaks.get(WAITING)!,
      atMost: 1024,
    },
    waitingOverHalf: {
      label: "The worker's peak: 10,000 over 5,000",
      value: peaks.get(WAITING)! / peaks.get(WAITING / 2)!,
      atMost: 1.1,
    },
    inboxMs: { label: '10,000 waiting: the Inbox, p95 (ms)', ...inbox, atMost: 100 },
  };
}
