import { useWorld } from '../support/world';
import { changes } from './changes';
import { conversations } from './conversations';
import { drafting } from './drafting';
import { FORGE_ENV } from './forge';
import { hostile } from './hostile';
import { lookingUp } from './looking-up';
import { puttingToUse } from './putting-to-use';
import { recovering } from './recovering';

const world = useWorld({ env: FORGE_ENV });

describe('looking things up', () => lookingUp(world));
describe('conversations', () => conversations(world));
describe('changes', () => changes(world));
describe('drafts', () => drafting(world));
describe('putting work to use', () => puttingToUse(world));
describe('recovering runs', () => recovering(world));
describe('a hostile model', () => hostile(world));
