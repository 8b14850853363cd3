import { cliFor, folderWith } from '../cli/helpers';
import { until } from '../support/until';
import { gate, never, useWorld } from '../support/world';
import { docxOf, HANDBOOK, pdfOf } from './files';
import { facts, Library, scholar } from './library';

const world = useWorld();
const embedder = (id: string) => ({
  kind: 'model',
  name: 'embedder',
  provider: 'gateway',
  type: 'embedding',
  id,
  price: { input: 1, output: 0 },
});
const embeddedBy = (id: string) =>
  world.model.embedded.filter(({ model }) => model === id).flatMap(({ input }) => input);

async function open(options = {}) {
  const s = await world.scene({ model: scholar, ...options });
  return { s, library: new Library(s) };
}

describe('ingestion', () => {
  it.concurrent(
    'reads each format into passages under their headings, and fails each unreadable file alone',
    async () => {
      const { library } = await open();
      const documents = await library.fill({
        'handbook.md': HANDBOOK,
        'notes.TXT': '\uFEFFThe boiler is serviced in March.\r\n',
        'page.html':
          '<nav>Menu</nav><script>secret()</script><h1>Office</h1><p>Visitors sign the <a href="/x">guest_book</a>.</p>',
        'terms.pdf': await pdfOf([
          ['# Terms', 'These terms bind both parties from the day of signing.'],
          ['# Warranty', 'The warranty lasts for three years after delivery.'],
        ]),
        'leave.docx': docxOf(['# Leave', 'Everyone has thirty days of holiday.']),
        'prices.csv': 'Price list\n\nItem;Price\nKettle;19,90\nToaster;24,50\n',
        'scan.pdf': await pdfOf([[]]),
        'stamped.pdf': await pdfOf([['A cover that someone has typed'], ['2'], ['3'], ['4']]),
        'indexed.csv': ',name,colour\n0,Teapot,blue\n1,Saucer,green',
        'locked.pdf': await pdfOf([['Hidden']], { locked: true }),
        'broken.pdf': '%PDF-1.7 and then nothing',
        'broken.docx': 'not a zip',
        'latin.txt': Buffer.from('caf\xe9', 'latin1'),
        'blank.md': ' \n',
      });
      const errors = Object.values(documents)
        .filter(({ status }) => status === 'failed')
        .map(({ name, error }) => [name, error]);
      expect(Object.fromEntries(errors)).toEqual({
        'scan.pdf': expect.stringContaining('probably a scan'),
        'stamped.pdf': expect.stringContaining('3 of its 4 pages'),
        'locked.pdf': expect.stringContaining('password'),
        'broken.pdf': expect.stringContaining('cannot be read as a PDF'),
        'broken.docx': expect.stringContaining('cannot be read as a DOCX'),
        'latin.txt': expect.stringContaining('UTF-8'),
        'blank.md': 'It has no text.',
      });
      const questions = {
        'How long does it take until my refunds arrive on the card?': {
          document: 'handbook.md',
          heading: 'Handbook › Refunds',
          page: null,
        },
        'When do they service the boiler?': { text: 'The boiler is serviced in March.' },
        'What must a visitor sign?': { heading: 'Office', text: 'Visitors sign the guest_book.' },
        'For how many years is there a warranty?': { document: 'terms.pdf', heading: 'Warranty', page: 2 },
        'How much holiday do I get?': { document: 'leave.docx', heading: 'Leave' },
        'Which colour is the saucer?': { text: expect.stringContaining('1; name: Saucer; colour: green') },
        'What does a toaster cost?': { text: expect.stringContaining('Item: Toaster; Price: 24,50') },
      };
      for (const [question, passage] of Object.entries(questions))
        expect(await library.best(question)).toMatchObject(passage);
      for (const nothing of ['secret menu', 'the', "') | !(\\ & :*"])
        expect((await library.search(nothing)).passages).toEqual([]);
      await expect(library.upload('movie.mp4', 'x')).rejects.toThrow('movie.mp4 is not a Markdown');
      await expect(library.upload('huge.txt', Buffer.alloc(21 * 2 ** 20))).rejects.toMatchObject({
        code: 'TOO_LARGE',
      });
    },
  );

  it.concurrent(
    'skips an unchanged file, replaces a changed one whole, and keeps the old one if the new is unreadable',
    async () => {
      const { s, library } = await open();
      await library.fill({ 'a.md': HANDBOOK });
      expect(await library.upload('a.md', HANDBOOK)).toBe('unchanged');
      expect(await library.upload('a.md', '# Refunds\nA refund takes nine days.')).toBe('replaced');
      expect((await library.ingested())['a.md'].passages).toBe(1);
      const found = async () =>
        (await library.search('refund parcels')).passages.map(({ text }: any) => text);
      expect(await found()).toEqual(['A refund takes nine days.']);
      await library.upload('a.md', Buffer.from([0xff]));
      expect((await library.ingested())['a.md'].status).toBe('failed');
      expect(await found()).toEqual(['A refund takes nine days.']);
      await s.gql('mutation { deleteDocument(collection: "docs", name: "a.md") }');
      expect(await found()).toEqual([]);
      const left = `SELECT c.passages, (SELECT count(*)::int FROM collection_terms WHERE collection_id = c.id) AS terms
      FROM collections c JOIN definitions USING (id) WHERE workspace_id = $1`;
      expect(await world.stack.sql(left, [s.workspaceId])).toEqual([{ passages: 0, terms: 0 }]);
    },
  );

  it.concurrent('takes a folder from the command line, and finds words of another language', async () => {
    const { s, library } = await open();
    const forge = cliFor(world.stack, s.key);
    const folder = folderWith({
      'de/haus.md': 'Die Häuser werden jährlich geprüft.',
      'ja.txt': '返金は五営業日以内に行われます。',
      'logo.png': 'x',
      'empty.txt': '',
    });
    const added = await forge(['knowledge', 'add', 'docs', folder, '--wait', '--json']);
    expect([added.status, added.json.map(({ name, status }: any) => `${name} ${status}`)]).toEqual([
      1,
      ['de/haus.md ready', 'empty.txt failed', 'ja.txt ready'],
    ]);
    expect(await forge.json(['knowledge', 'search', 'docs', '返金はいつ?'])).toMatchObject([
      { document: 'ja.txt', text: expect.any(String), score: 1 },
    ]);
    expect(await library.best('Häusern')).toBeUndefined();
    await library.fill({}, { language: 'german' });
    expect((await library.best('Häusern')).document).toBe('de/haus.md');
  });
});

describe('with pgvector', () => {
  it.concurrent(
    'fuses meaning with words, embeds again for a new model, and falls back to words while the model is down',
    async () => {
      const { s, library } = await open();
      await library.fill({ 'a.md': HANDBOOK });
      expect(await library.search('automobile')).toMatchObject({ byMeaning: false, passages: [] });
      await s.define([embedder('first')]);
      await library.fill({}, { embeddingModel: 'embedder' });
      expect(await library.search('automobile')).toMatchObject({
        byMeaning: true,
        passages: [{ heading: 'Handbook › Parking', score: 0.5 }],
      });
      expect(await library.best('car permit')).toMatchObject({ heading: 'Handbook › Parking', score: 1 });

      await s.define([embedder('second-512d')]);
      expect((await library.ingested())['a.md']).toMatchObject({ status: 'ready', embedded: 3 });
      expect(embeddedBy('second-512d')).toHaveLength(3);
      expect((await library.best('automobile')).heading).toBe('Handbook › Parking');

      world.model.beforeEmbedding.set('second-512d', () => 401);
      expect(await library.search('permit')).toMatchObject({
        byMeaning: false,
        warning: expect.stringContaining('401'),
        passages: [{ number: 3 }],
      });
      await library.upload('b.md', 'Take a holiday.');
      expect((await library.ingested())['b.md']).toMatchObject({
        status: 'failed',
        error: expect.stringContaining('401'),
      });
      world.model.beforeEmbedding.delete('second-512d');
      await s.gql('mutation { retryDocuments(collection: "docs") }');
      await library.ingested();
      expect((await library.best('vacation')).document).toBe('b.md');
    },
  );
});

it.concurrent('does not fail a corrected upload for what the one before it did', async () => {
  const { s, library } = await open();
  const replaced = gate<number>();
  world.model.beforeEmbedding.set('slow', ({ input }) => input[0] === 'Wrong' && replaced);
  await s.define([embedder('slow'), { kind: 'collection', name: 'docs', embeddingModel: 'embedder' }]);
  await library.upload('a.md', 'Wrong');
  await until(() => embeddedBy('slow').length > 0);
  await library.upload('a.md', 'Right');
  replaced.open(400);
  expect((await library.ingested())['a.md']).toMatchObject({ status: 'ready', error: null, embedded: 1 });
});

describe('in a run', () => {
  const sourcesOf = async (s: any, id: string) =>
    (await s.gql(`{ run(id: "${id}") { sources { document number cited } } }`)).run.sources;

  it.concurrent(
    'searches before the prompt and when the model asks, shows the passages, and marks those that are cited',
    async () => {
      const { s, library } = await open();
      await library.fill({ 'a.md': HANDBOOK });
      s.answer(({ toolResults }) =>
        toolResults.length > 0
          ? 'Two days [a.md #2].'
          : { toolCalls: [{ name: 'knowledge/search', args: { query: 'parcels' } }] },
      );
      const run = await s.run({ kind: 'agent', knowledge: 'docs' }, { input: 'When is my refund paid?' });
      expect(s.prompts[0]).toMatch(
        /\[a\.md #1\] Handbook › Refunds\nA refund reaches[^]*When is my refund paid\?$/,
      );
      expect(s.prompts[1]).toBe(s.prompts[0]);
      const searches = run.visits[0].calls.filter(({ name }: any) => name === 'knowledge/search');
      expect(
        searches.map(({ purpose, structured }: any) => [purpose, structured.passages[0].number]),
      ).toEqual([
        ['knowledge', 1],
        ['turn', 2],
      ]);
      expect(await sourcesOf(s, run.id)).toEqual([
        { document: 'a.md', number: 2, cited: true },
        { document: 'a.md', number: 1, cited: false },
      ]);
    },
  );

  it.concurrent(
    'checks access at every search, and keeps what a private collection gave from those who cannot read it',
    async () => {
      const { s, library } = await open();
      const [insider, other] = [await s.person('member', 'insider'), await s.person('member', 'other')];
      // Its trusted version, which is the first, is not private.
      await library.fill({ 'a.md': HANDBOOK });
      await s.define([{ kind: 'collection', name: 'docs', title: 'Docs' }], (await s.person('builder')).key);
      await library.fill({}, { visibility: 'private', sharedWith: [insider.email] });
      const step = (id: string) => ({ id, prompt: 'refund', knowledge: ['docs'] });
      await s.define([{ steps: [step('first'), { ...step('second'), approval: true }] }]);
      await expect(library.search('refund', { key: other.key })).rejects.toMatchObject({ code: 'NOT_FOUND' });
      await expect(s.start({}, { key: other.key })).rejects.toMatchObject({ code: 'FORBIDDEN' });
      const id = await s.start({}, { key: insider.key });
      await s.pending(id);
      await expect(s.read(id, { key: other.key })).rejects.toMatchObject({ code: 'NOT_FOUND' });
      await library.fill({}, { visibility: 'private' });
      await s.decideNext(id);
      expect((await s.ended(id)).error.message).toContain('no longer shared');
      expect(s.requests).toHaveLength(1);
      await expect(s.read(await s.retry(id), { key: insider.key })).rejects.toMatchObject({
        code: 'NOT_FOUND',
      });
    },
  );
});

describe('a golden set', () => {
  it.concurrent(
    'covers the documents evenly, drops repeats and unsupported items, and is used only once accepted',
    async () => {
      const { s, library } = await open();
      const same = 'Every visitor signs the guest book at the front desk on arrival';
      await library.fill({
        'long.md': facts(30),
        'mill.md': facts(3, 'mill', 100),
        'one.md': same,
        'two.md': `${same} there`,
        'talk.md': 'There is a rumour that the canteen will soon close for good',
      });
      const { estimateGoldenSet } = await s.gql(
        '{ estimateGoldenSet(collection: "docs", items: 99, writer: "small") { items estimateUsd checker { name } } }',
      );
      expect(estimateGoldenSet).toMatchObject({
        items: 36,
        checker: { name: 'small' },
        estimateUsd: expect.closeTo(0.036, 2),
      });
      expect(await library.generated(await library.generate(5, 1))).toMatchObject({
        status: 'finished',
        kept: 5,
        dropped: 2,
      });
      const items = await library.items();
      expect(items.map(({ document }) => document.replace(/one|two/, 'same')).sort()).toEqual([
        'long.md',
        'long.md',
        'mill.md',
        'mill.md',
        'same.md',
      ]);

      await s.define([{ kind: 'agent', knowledge: 'docs' }]);
      await expect(library.begin({ goldenSet: 'docs' })).rejects.toThrow('There are no cases. Accept some');
      const [first, second] = items.filter(({ document }) => document === 'mill.md');
      await library.review(first.id, 'accepted');
      expect(await library.review(second.id, 'accepted', { question: 'Who signs the guest book?' })).toEqual({
        reviewGoldenItem: { edited: true },
      });
      await library.review(items.find(({ document }) => document === 'long.md').id, 'rejected');
      expect(await library.evaluate({ goldenSet: 'docs' })).toMatchObject({
        status: 'failed',
        caseCount: 2,
        scores: [
          { scorer: 'judge', value: 0.5, modelLabelled: true },
          { scorer: 'retrieval', value: 0.5, modelLabelled: false },
          { scorer: 'groundedness', value: 1, modelLabelled: true },
        ],
      });
    },
  );

  it.concurrent('needs a cap and prices, takes one generation at a time, and can be cancelled', async () => {
    const { s, library } = await open({ model: never });
    await library.fill({ 'a.md': facts(3) });
    await expect(library.generate(3, 0)).rejects.toThrow('Set a spend cap');
    const id = await library.generate(3, 1);
    await expect(library.generate(3, 1)).rejects.toMatchObject({ code: 'CONFLICT' });
    expect(await s.gql(`mutation { cancelGoldenGeneration(id: "${id}") { status kept } }`)).toEqual({
      cancelGoldenGeneration: { status: 'cancelled', kept: 0 },
    });
    await s.define([{ kind: 'model', name: 'small', provider: 'gateway', id: 'unpriced' }]);
    await expect(library.generate(3, 1)).rejects.toThrow('has no price');
  });
});

test('after kill -9 of the worker in an ingestion, an evaluation and a generation, nothing is doubled and the caps hold', async () => {
  const [ingestion, evaluation, generation] = [
    await open(),
    await open({ modelFields: { maxOutputTokens: 100 } }),
    await open({ modelFields: { maxOutputTokens: 100 } }),
  ];
  const killed = gate();
  const usage = { input: 400, output: 100 };
  for (const { s } of [evaluation, generation]) {
    s.answer(async (request) => {
      if (s.requests.length > 5) await killed;
      return { text: scholar(request), usage };
    });
  }
  world.model.beforeEmbedding.set('crashing', () => embeddedBy('crashing').length > 64 && killed);
  await generation.library.fill({ 'a.md': facts(40) });
  await ingestion.s.define([
    embedder('crashing'),
    { kind: 'collection', name: 'docs', embeddingModel: 'embedder' },
  ]);
  await evaluation.s.define([{ kind: 'agent' }]);
  const cases = [1, 2, 3, 4, 5, 6].map((n) => ({ input: `question ${n}`, expected: 'know' }));
  const evaluationId = await evaluation.library.begin({
    cases,
    scorers: 'judge',
    concurrency: 1,
    spendUsd: 0.02,
  });
  const generationId = await generation.library.generate(40, 0.015);
  await ingestion.library.upload('a.md', facts(150));
  await until(
    () =>
      embeddedBy('crashing').length > 64 && [evaluation, generation].every(({ s }) => s.requests.length > 5),
  );
  await world.stack.workers[0]!.kill('SIGKILL');
  killed.open();
  await world.stack.startWorker();

  expect((await ingestion.library.ingested())['a.md']).toMatchObject({
    status: 'ready',
    passages: 150,
    embedded: 150,
  });
  // Only the batch that was under way is sent again.
  expect(embeddedBy('crashing')).toHaveLength(150 + 64);
  const stored = `SELECT count(*)::int AS passages, count(embedding)::int AS vectors FROM passages p
    JOIN definitions d ON d.id = p.collection_id LEFT JOIN passage_vectors ON passage_id = p.id WHERE workspace_id = $1`;
  expect(await world.stack.sql(stored, [ingestion.s.workspaceId])).toEqual([{ passages: 150, vectors: 150 }]);

  const billed = ({ s }: typeof evaluation) => (s.requests.length * (usage.input + 2 * usage.output)) / 1e6;
  const result = await evaluation.library.evaluated(evaluationId);
  expect(result).toMatchObject({ status: 'passed', passedCases: 6 });
  expect(evaluation.s.prompts.filter((prompt) => prompt.startsWith('question'))).toEqual(
    cases.map(({ input }) => input),
  );
  expect(evaluation.s.requests).toHaveLength(13);
  expect(result.spend.costUsd).toBeGreaterThanOrEqual(billed(evaluation));

  const ended = await generation.library.generated(generationId);
  const passages = (await generation.library.items()).map(({ passage }) => passage);
  expect(ended).toMatchObject({ status: 'capped', kept: new Set(passages).size });
  expect(passages).toHaveLength(ended.kept);
  expect(ended.kept).toBeGreaterThan(3);
  expect(billed(generation)).toBeLessThanOrEqual(ended.spend.costUsd);
  expect(ended.spend.costUsd).toBeLessThanOrEqual(0.015);
});

test('without pgvector it searches by words and says so, and embeds once pgvector has come', async () => {
  const { s, library } = await open();
  await world.stack.sql('DROP TABLE passage_vectors; DROP EXTENSION vector');
  await s.define([embedder('unused')]);
  await library.fill({ 'a.md': HANDBOOK }, { embeddingModel: 'embedder' });
  const { definition } = await s.gql(
    '{ definition(kind: collection, name: "docs") { collection { hasVectors byMeaning } } }',
  );
  expect(definition.collection).toEqual({ hasVectors: false, byMeaning: false });
  expect(await library.search('Where can I get a permit for parking?')).toMatchObject({
    byMeaning: false,
    warning: null,
    passages: [{ number: 3 }],
  });
  expect((await s.run({ kind: 'agent', knowledge: 'docs' }, { input: 'My refund?' })).output).toContain(
    '[a.md #1]',
  );
  expect(embeddedBy('unused')).toEqual([]);

  expect((await world.stack.cli(['migrate'])).status).toBe(0);
  await world.stack.temporal.workflow.execute('sweep', {
    workflowId: `sweep-${s.workspaceId}`,
    taskQueue: world.stack.taskQueue,
  });
  expect((await library.ingested())['a.md'].embedded).toBe(3);
  expect((await library.best('automobile')).number).toBe(3);
});
