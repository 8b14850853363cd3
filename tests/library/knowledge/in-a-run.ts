import { Tracker } from '../../issues/tracker';
import type { World } from '../../support/world';
import { HANDBOOK } from '../files';
import { open } from './helpers';

export function inARun(world: World): void {
  const sourcesOf = async (s: any, id: string) =>
    (await s.gql(`{ run(id: "${id}") { sources { document number cited } } }`)).run.sources;

  it.concurrent(
    'searches before the prompt and when the model asks, shows the passages, and marks those that are cited',
    async () => {
      const { s, library } = await open(world);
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
      const { s, library } = await open(world);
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

  it.concurrent(
    "keeps a private run's summary out of the next assignment, once that is not private",
    async () => {
      const { s, library } = await open(world);
      await library.fill({ 'a.md': HANDBOOK }, { visibility: 'private' });
      s.answer(() => 'classified');
      const issues = new Tracker(s);
      await s.define([{ kind: 'agent', knowledge: ['docs'] }]);
      const { id, run } = await issues.create({ assignee: 'main' });
      await s.ended(run.id);
      const again = async () => {
        await issues.assign(id);
        await issues.update(id, { status: 'todo' });
        await s.ended((await issues.assign(id, 'main')).run.id);
        return s.requests.at(-1)!.prompt;
      };
      expect(await again()).toContain('classified');
      await s.define([{ kind: 'agent' }]);
      expect(await again()).not.toContain('classified');
    },
  );

  it.concurrent(
    'keeps a private passage out of memory, and out of a case that is made of the run',
    async () => {
      const { s, library } = await open(world);
      await library.fill({ 'a.md': HANDBOOK }, { visibility: 'private' });
      s.answer(({ prompt }) => prompt);
      const steps = [{ id: 'ask', prompt: 'refund', knowledge: ['docs'], memory: { write: '{{output}}' } }];
      const run = await s.run({ steps }, { input: 'When?' });
      expect(run.output).toContain('A refund reaches');
      const { addRunAsCase } = await s.gql(`mutation { addRunAsCase(runId: "${run.id}") { document } }`);
      expect(addRunAsCase.document.cases).toEqual([{ input: 'When?' }]);
      expect((await s.gql('{ memory(name: "main") { text } }')).memory.text).toBe('');
    },
  );
}
