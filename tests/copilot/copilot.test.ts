import { useWorld } from '../support/world';
import { changes } from './changes';
import { conversations } from './conversations';
import { FORGE_ENV } from './forge';
import { hostile } from './hostile';
import { lookingUp } from './looking-up';
import { puttingToUse } from './putting-to-use';

const world = useWorld({ env: FORGE_ENV });

describe('looking things up', () => lookingUp(world));
describe('conversations', () => conversations(world));
describe('changes', () => changes(world));
describe('putting work to use', () => puttingToUse(world));
describe('a hostile model', () => hostile(world));
