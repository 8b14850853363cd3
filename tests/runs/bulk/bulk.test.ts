import { useWorld } from '../../support/world';
import { askingFirst } from './asking-first';
import { corrections } from './corrections';
import { manyRuns } from './many-runs';
import { sameCause } from './same-cause';

const world = useWorld({ env: { FORGE_OUTBOUND_ALLOW: '127.0.0.1' } });

describe('many runs at once', () => manyRuns(world));
describe('a retry that asks first', () => askingFirst(world));
describe('a retry with corrected values', () => corrections(world));
describe('unknown outcomes of one cause', () => sameCause(world));
