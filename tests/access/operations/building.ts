import { apply } from '../../definitions/helpers';
import { MARK, type Operations, type Scene } from './table';

const MODEL = { kind: 'model', name: `${MARK}-model`, provider: 'gateway', id: MARK };
const PROVIDER = { kind: 'provider', name: `${MARK}-provider`, api: 'chat' };
// It fails as it starts, which is as good an answer here as any.
const SERVER = { kind: 'mcpServer', name: `${MARK}-server`, command: 'false' };

async function defined({ stack }: Scene, definition: { name: string; url?: string }) {
  await apply(stack, [definition]);
  return { name: definition.name };
}

async function request(scene: Scene) {
  return { description: MARK, model: (await defined(scene, MODEL)).name };
}

/** The caller's own, if they may make one. */
async function generation(scene: Scene) {
  const { caller, people, stack } = scene;
  const key = [people.viewer, people.member].includes(caller) ? people.builder.key : caller.key;
  const query =
    'mutation ($description: String, $model: String) { generateAgent(description: $description, model: $model) { id } }';
  return (await stack.gql(query, await request(scene), { key })).generateAgent;
}

const RUNTIME = { kind: 'runtime', name: 'absent', type: 'acp', command: 'no-such-program' };

const API = {
  kind: 'api',
  name: `${MARK}-api`,
  spec: { openapi: '3.1.0', info: { title: MARK }, paths: { [`/${MARK}`]: { get: {} } } },
};

/** On a loopback address, which is refused, and that is as good an answer here as any. */
const api = (scene: Scene) => defined(scene, { ...API, url: scene.stack.url });
/** Its secret is no address, which is as good an answer here as any. */
async function database({ stack }: Scene) {
  await stack.gql('mutation { setSecret(input: { name: "NO_ADDRESS", value: "none" }) { name } }');
  await apply(stack, [{ kind: 'database', name: 'nowhere', url: { secret: 'NO_ADDRESS' } }]);
  return { name: 'nowhere' };
}

const own = { allowed: 'builder', targeted: true, hidden: true, args: generation } as const;

export const buildingOperations: Operations = {
  toolSources: { allowed: 'builder', args: (scene) => defined(scene, SERVER).then(() => ({})) },
  discoverTools: { allowed: 'builder', targeted: true, args: (scene) => defined(scene, SERVER) },
  modelSetup: { allowed: 'viewer', args: (scene) => defined(scene, MODEL).then(() => ({})) },
  testModel: { allowed: 'admin', targeted: true, args: (scene) => defined(scene, MODEL) },
  setDefaultModels: {
    allowed: 'admin',
    targeted: true,
    endsWith: 'BAD_INPUT',
    args: async (scene) => ({ embedding: (await defined(scene, MODEL)).name }),
  },
  listProviderModels: {
    allowed: 'admin',
    targeted: true,
    // Forge's own address lists no models, which is as good an answer here as any.
    args: (scene) => defined(scene, { ...PROVIDER, url: `${scene.stack.url}/absent` }),
  },
  testRuntime: { allowed: 'admin', targeted: true, args: (scene) => defined(scene, RUNTIME) },
  apis: { allowed: 'builder', args: (scene) => api(scene).then(() => ({})) },
  apiOperations: {
    allowed: 'builder',
    targeted: true,
    args: async (scene) => ({ api: (await api(scene)).name }),
  },
  apiDescription: { allowed: 'admin', targeted: true, args: api },
  testApi: { allowed: 'admin', targeted: true, args: api },
  testDatabase: { allowed: 'admin', targeted: true, args: database },
  generateAgent: { allowed: 'builder', targeted: true, args: request },
  generation: own,
  recentGenerations: { allowed: 'viewer' },
  generationChanged: own,
  cancelGeneration: own,
  usage: { allowed: 'viewer', args: () => ({ timeZone: 'Europe/Paris' }) },
  budgets: { allowed: 'admin' },
  preferences: { allowed: 'signedIn' },
  setPreference: { allowed: 'signedIn', args: () => ({ key: 'view', value: 'table' }) },
};
