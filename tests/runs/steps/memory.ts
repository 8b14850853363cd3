import type { World } from '../../support/world';
import { counter } from './helpers';

const it = test.concurrent;

export function memory(world: World): void {
  const memoryOf = async (s: any, key?: string) =>
    (await s.gql('query ($key: String) { memory(name: "main", key: $key) { text revision } }', { key }))
      .memory;

  it('loses nothing when runs write at once', async () => {
    const s = await world.scene();
    await s.define([{ steps: [{ ...counter('note'), memory: { write: 'saw {{input}}' } }] }]);
    const inputs = ['a', 'b', 'c', 'd', 'e', 'f'];
    await Promise.all(inputs.map(async (input) => s.ended(await s.start({ input }))));
    expect((await memoryOf(s)).text.split(/\n+/).sort()).toEqual(inputs.map((input) => `saw ${input}`));
  });

  it('gives a step the newest notes that fit', async () => {
    const s = await world.scene();
    await s.define([{ steps: [{ id: 'note', set: { was: 'memory' }, memory: { write: '{{input}}' } }] }]);
    let run;
    for (const letter of 'abcd') run = await s.ended(await s.start({ input: letter.repeat(12_000) }));
    expect(run.output.was.replace(/(\w)\1{99,}/g, '$1').replace(/\n+/g, ' ')).toBe(
      '[… older notes left out …] b c',
    );
  });

  it('refuses a note that is too long, and saves no part of it', async () => {
    const s = await world.scene();
    const steps = [{ ...counter('note'), memory: { write: '{{input}}' } }];
    const { error } = await s.run({ steps }, { input: 'x'.repeat(40_000) });
    expect(error).toMatchObject({ code: 'bad_value', message: expect.stringContaining('40000 characters') });
    expect((await memoryOf(s)).text).toBe('');
  });

  it('keeps a memory and a last run for each key', async () => {
    const s = await world.scene({
      model: ({ prompt }) => (prompt.startsWith('Save') ? 'a note' : `after [${prompt}]`),
    });
    const steps = [{ id: 'ask', prompt: '{{who}}:{{lastRun}}', memory: { write: 'the gist' } }];
    await s.define([{ variables: { who: {} }, memoryKey: '{{who}}', steps }]);
    const outputs = [];
    for (const who of ['a', 'b', 'a']) outputs.push((await s.ended(await s.start({ vars: { who } }))).output);
    expect(outputs).toEqual(['after [a:]', 'after [b:]', 'after [a:after [a:]]']);
    const systems = s.requests.filter(({ prompt }) => !prompt.startsWith('Save')).map(({ system }) => system);
    expect(systems.map((system) => system.includes('a note'))).toEqual([false, false, true]);
  });

  it('is edited without overwriting what a run wrote meanwhile, and cleared by a step', async () => {
    const s = await world.scene();
    const save =
      'mutation ($revision: String) { saveMemory(name: "main", text: "edited", revision: $revision) { text } }';
    await s.define([{ steps: [{ ...counter('note'), memory: { write: 'saw {{input}}' } }] }]);
    const { revision } = await memoryOf(s);
    await s.ended(await s.start({ input: 'x' }));
    await expect(s.gql(save, { revision })).rejects.toMatchObject({ code: 'CONFLICT' });
    await s.gql(save, { revision: (await memoryOf(s)).revision });

    const run = await s.run({ steps: [{ id: 'read', set: { was: 'memory' }, memory: 'clear' }] });
    expect(run.output).toEqual({ was: 'edited' });
    expect((await memoryOf(s)).text).toBe('');
  });

  it('is neither written nor cleared by a conversation, which says so', async () => {
    const s = await world.scene();
    const note = { ...counter('note'), memory: { write: 'saw {{input}}' } };
    await s.run({ steps: [note] }, { input: 'in the open' });
    await s.define([{ steps: [{ ...counter('wipe'), memory: 'clear' }, note] }]);
    const { id } = await s.chat('my salary');
    expect((await s.ended(id)).status).toBe('succeeded');
    expect((await memoryOf(s)).text).toBe('saw in the open');
    const events = await world.stack.sql('SELECT event FROM run_events WHERE run_id = $1', [id]);
    expect(JSON.stringify(events)).toContain('it is shared, and this run is private');
  });

  it('is written under a private caller only if its readers all see that caller', async () => {
    const s = await world.scene();
    const steps = [{ ...counter('note'), memory: { write: 'saw {{input}}' } }];
    const caller = {
      name: 'hr',
      visibility: 'private',
      steps: [{ id: 'go', call: 'main', input: 'a raise' }],
    };
    await s.define([{ steps }, caller]);
    expect((await s.ended(await s.start({ name: 'hr' }))).status).toBe('succeeded');
    expect((await memoryOf(s)).text).toBe('');
    await s.define([{ steps, visibility: 'private' }]);
    await s.ended(await s.start({ name: 'hr' }));
    expect((await memoryOf(s)).text).toBe('saw a raise');
  });
}
