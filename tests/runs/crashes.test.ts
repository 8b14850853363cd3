import { useWorld } from '../support/world';
import { busyWorkers } from './busy-workers';
import { killedWorkers } from './killed-workers';
import { lostWorkflows } from './lost-workflows';
import { troubleWithPostgres } from './postgres-trouble';

const world = useWorld({ env: { FORGE_SWEEP_INTERVAL: '1', FORGE_OUTBOUND_ALLOW: '127.0.0.1' } });

beforeEach(async () => {
  if (world.stack.workers.length === 0) await world.stack.startWorker();
});

describe('a worker that is killed', () => killedWorkers(world));
describe('what Temporal loses', () => lostWorkflows(world));
describe('a worker that is full or stopping', () => busyWorkers(world));
describe('trouble with Postgres', () => troubleWithPostgres(world));
