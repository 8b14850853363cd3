import { useWorld } from '../../support/world';
import { goldenSet } from './golden-set';
import { inARun } from './in-a-run';
import { ingestion } from './ingestion';
import { ledger } from './ledger';
import { outages } from './outages';
import { withPgvector } from './with-pgvector';

const world = useWorld({ alone: true, env: { FORGE_WORKER_TIMEOUT: '5' } });

describe('ingestion', () => ingestion(world));
describe('with pgvector', () => withPgvector(world));
describe('in a run', () => inARun(world));
describe('a golden set', () => goldenSet(world));
describe('outages', () => outages(world));
describe('the ledger', () => ledger(world));
