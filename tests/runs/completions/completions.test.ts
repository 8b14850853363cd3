import { useWorld } from '../../support/world';
import { availability } from './availability';
import { budgets } from './budgets';
import { conversations } from './conversations';
import { eventLog } from './event-log';
import { modelsAndCost } from './models-and-cost';
import { providers } from './providers';
import { structuredOutput } from './structured-output';
import { tools } from './tools';
import { trustAndSecrets } from './trust-and-secrets';
import { wholeReplies } from './whole-replies';

const world = useWorld({ apis: 2 });

describe('tools', () => tools(world));
describe('trust and secrets', () => trustAndSecrets(world));
describe('structured output', () => structuredOutput(world));
describe('models and cost', () => modelsAndCost(world));
describe('budgets', () => budgets(world));
describe('providers', () => providers(world));
describe('outages, fallbacks and limits', () => availability(world));
describe('replies that are not whole', () => wholeReplies(world));
describe('conversations', () => conversations(world));
describe('the event log', () => eventLog(world));
