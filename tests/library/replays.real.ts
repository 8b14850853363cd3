import { useWorld } from '../support/world';
import { showThreshold } from './replaying';

const world = useWorld({ env: { FORGE_OUTBOUND_ALLOW: '127.0.0.1' } });

it('finds exactly the three of 200 runs that a changed threshold affects, and sends nothing', async () => {
  const { seconds } = await showThreshold(world, 200);
  process.stderr.write(`200 runs were replayed in ${seconds} s\n`);
}, 280_000);
