import { apply } from '../../definitions/helpers';
import { until } from '../../support/until';
import { MARK, type Operations, type Scene, shared } from './table';

const base64 = (text: string) => Buffer.from(text).toString('base64');
const [collection, model, target, plugin] = ['collection', 'writer', 'target', 'plugin'].map(
  (name) => `${MARK}-${name}`,
) as [string, string, string, string];
const embed = `${MARK}-embed`;
const ADD = `mutation ($name: String!, $content: String!) { addDocument(collection: "${collection}", name: $name, content: $content) { effect } }`;
const content = base64(`This passage is ${MARK}, and long enough to write a question from.`);
const generation = { collection, items: 1, writer: model };
const cases = { path: 'cases.csv', text: 'input,expected\na,true' };
const bundle = {
  name: 'tone',
  files: [{ path: 'SKILL.md', content: base64('---\ndescription: Tone\n---\nBe kind.') }],
};

const library = shared(async ({ stack }) => {
  await apply(stack, [
    { kind: 'model', name: model, provider: 'gateway', id: MARK, price: { input: 1, output: 1 } },
    { kind: 'collection', name: collection },
    { kind: 'plugin', name: plugin },
    { kind: 'workflow', name: target, steps: [{ id: 'done', set: { done: true } }] },
    ...[embed, `${embed}-revoked`].map((name) => ({ kind: 'embed', name, target, sites: ['example.test'] })),
  ]);
  await stack.gql(ADD, { name: `${MARK}.md`, content });
  const start = `mutation ($cases: FileInput) { startEvaluation(name: "${target}", caseFile: $cases) { id } }`;
  const { id: evaluationId } = (await stack.gql(start, { cases })).startEvaluation;
  const { runId } = await until(async () => {
    const found =
      await stack.gql(`{ evaluationCases(id: "${evaluationId}", status: passed) { nodes { runId } }
      documents(collection: "${collection}", status: [ready]) { nodes { id } } }`);
    return found.documents.nodes.length > 0 && found.evaluationCases.nodes[0];
  });
  // This stack has no model to write an item with.
  const [{ generationId, itemId }] = await stack.sql(
    `WITH c AS (SELECT id, workspace_id, author_id FROM definitions WHERE name = $1),
     b AS (INSERT INTO shared_caps (id, workspace_id, cap_usd) SELECT gen_random_uuid(), workspace_id, 1 FROM c RETURNING id),
     g AS (INSERT INTO golden_generations (id, collection_id, actor_id, writer, checker, wanted, status, ended_at)
           SELECT b.id, c.id, author_id, $2, $2, 1, 'finished', now() FROM b, c RETURNING id, collection_id)
     INSERT INTO golden_items (collection_id, generation_id, number, document, heading, passage, status, question, answer, reason)
     SELECT collection_id, id, 1, $1, '', $1, 'pending', '"Why?"', '"So."', '""' FROM g
     RETURNING generation_id AS "generationId", id AS "itemId"`,
    [collection, { name: model }],
  );
  const { id: replayId } = (await stack.gql(`mutation { startReplay(name: "${target}") { id } }`))
    .startReplay;
  return { evaluationId, replayId, runId, generationId, itemId };
});

type Ids = Awaited<ReturnType<typeof library>>;
const given = (args: object | ((ids: Ids) => object)) => async (scene: Scene) => {
  const ids = await library(scene);
  return typeof args === 'function' ? args(ids) : args;
};
const read = (args: Parameters<typeof given>[0]) =>
  ({ allowed: 'viewer', targeted: true, args: given(args) }) as const;
const write = (args: Parameters<typeof given>[0]) => ({ ...read(args), allowed: 'builder' }) as const;
const ofEvaluation = ({ evaluationId }: Ids) => ({ id: evaluationId });
const ofReplay = ({ replayId }: Ids) => ({ id: replayId });
const ofGeneration = ({ generationId }: Ids) => ({ id: generationId });

export const libraryOperations: Operations = {
  documents: read({ collection }),
  document: read({ collection, name: `${MARK}.md` }),
  documentPassages: read({ collection, name: `${MARK}.md` }),
  searchCollection: read({ collection, query: 'passage' }),
  collectionChanged: read({ collection }),
  addDocument: write({ collection, name: `${MARK}.md`, content }),
  retryDocuments: write({ collection }),
  deleteDocument: { ...write({ collection, name: 'absent.md' }), endsWith: 'NOT_FOUND' },
  goldenItems: read({ collection }),
  goldenGenerations: read({ collection }),
  goldenGeneration: read(ofGeneration),
  estimateGoldenSet: write(generation),
  generateGoldenSet: { ...write({ ...generation, capUsd: 0 }), endsWith: 'BAD_INPUT' },
  cancelGoldenGeneration: write(ofGeneration),
  reviewGoldenItem: write(({ itemId }: Ids) => ({ id: itemId, status: 'accepted' })),
  evaluationRuns: { allowed: 'viewer', args: given({}) },
  evaluationsChanged: { allowed: 'viewer' },
  evaluationRun: read(ofEvaluation),
  evaluationCases: read(ofEvaluation),
  compareEvaluations: read(({ evaluationId }: Ids) => ({ id: evaluationId, baseId: evaluationId })),
  exportEvaluation: read(ofEvaluation),
  readCases: write({ target, file: cases }),
  startEvaluation: write({ name: target, caseFile: cases }),
  cancelEvaluation: write(ofEvaluation),
  addRunAsCase: write(({ runId }: Ids) => ({ runId })),
  replays: { allowed: 'viewer', args: given({}) },
  replaysChanged: { allowed: 'viewer' },
  replay: read(ofReplay),
  replayedRuns: read(ofReplay),
  startReplay: write({ name: target }),
  cancelReplay: write(ofReplay),
  embedUsage: read({ name: embed }),
  embedConversations: read({ name: embed }),
  regenerateEmbedKey: write({ name: embed }),
  revokeEmbed: write({ name: `${embed}-revoked` }),
  planBundle: { allowed: 'builder', args: () => ({ bundle }) },
  importBundle: {
    allowed: 'builder',
    args: () => ({ bundle, revision: 'of another plan' }),
    endsWith: 'CONFLICT',
  },
  exportBundle: read({ kind: 'plugin', name: plugin }),
  deletePlugin: {
    allowed: 'builder',
    targeted: true,
    async args({ stack, people, unique }) {
      const name = unique(MARK);
      await apply(stack, [{ kind: 'plugin', name }], { key: people.builder.key });
      return { name };
    },
  },
};
