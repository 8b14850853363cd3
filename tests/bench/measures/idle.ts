import { setTimeout as sleep } from 'node:timers/promises';
import type { World } from '../../support/world';
import { type Figures, megabytes } from '../measuring';

const QUIET_MS = 30_000;

/** After a run and a chat, so that nothing has been left unloaded. */
export async function idle(world: World): Promise<Figures> {
  const s = await world.scene();
  await s.run({ kind: 'agent' }, { input: 'Hello' });
  await s.ended((await s.chat('Hello')).id);
  await sleep(QUIET_MS);
  const [api, worker] = [...world.stack.apis, ...world.stack.workers].map(({ pid }) =>
    megabytes(pid, 'VmRSS'),
  );
  return {
    idleApiMb: { label: 'Idle: the API (MB)', value: api! },
    idleWorkerMb: { label: 'Idle: the worker (MB)', value: worker! },
    idleMb: { label: 'Idle: together (MB)', value: api! + worker!, atMost: 600 },
  };
}
