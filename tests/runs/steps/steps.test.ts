import { useWorld } from '../../support/world';
import { blocks } from './blocks';
import { calledWorkflows } from './called-workflows';
import { code } from './code';
import { each } from './each';
import { failures } from './failures';
import { flow } from './flow';
import { memory } from './memory';
import { retryFromAStep } from './retry';
import { stretches } from './stretches';
import { undoAndFinally } from './undo';
import { trials } from './trials';
import { values } from './values';

const world = useWorld();

describe('values', () => values(world));
describe('code', () => code(world));
describe('trying a step', () => trials(world));
describe('flow', () => flow(world));
describe('failures', () => failures(world));
describe('each', () => each(world));
describe('stretches', () => stretches(world));
describe('if, blocks and branches', () => blocks(world));
describe('undo and finally', () => undoAndFinally(world));
describe('called workflows', () => calledWorkflows(world));
describe('memory', () => memory(world));
describe('retry from a step', () => retryFromAStep(world));
