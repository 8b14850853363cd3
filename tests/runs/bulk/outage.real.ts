import { useWorld } from '../../support/world';
import { recoversFromAnOutage } from './outage';

const world = useWorld({ env: { FORGE_OUTBOUND_ALLOW: '127.0.0.1' } });

test('one bulk retry recovers 970 of 1,000 runs through kill -9 of the worker, holds back 30, and sends nothing twice', async () => {
  const measured = await recoversFromAnOutage(world, { runs: 1000, doubtful: 30, losesWorkflow: false });
  process.stdout.write(`${JSON.stringify(measured)}\n`);
}, 580_000);
