import { LIMITS } from '@forge/domain';
import { Library } from '../library/library';
import { hold } from '../support/fault-points';
import type { World } from '../support/world';
import { AGENT, callsOf, withHermes, withProgram } from './helpers';

const it = test.concurrent;

const HANDBOOK = { 'handbook.md': 'Returns are free for ninety days.' };
const SKILL = { kind: 'skill', name: 'manners', description: 'For customers', body: 'Sign as Otter.' };

export function libraryTests(world: World): void {
  it('gives it its skills with their files, and the passages that one search found', async () => {
    const { s, hermes } = await withHermes(world, 'C');
    await new Library(s).fill(HANDBOOK);
    const files = { 'atlas.md': 'x'.repeat(LIMITS.runtimeSkillFileChars + 1), 'tone.md': 'Never shout.' };
    await s.define([
      { ...SKILL, files },
      { ...AGENT, skills: ['manners'], knowledge: ['docs'] },
    ]);
    hermes.full = true;
    hermes.onRun = (run) => run.complete('They are.');
    const id = await s.start({ input: 'Are returns free?' });
    await s.waiting(id);
    hermes.full = false;
    expect((await s.ended(id)).output).toBe('They are.');

    const { input, instructions } = hermes.runs[0]!.body;
    expect(input).toMatch(/\[handbook\.md #1\][^]*ninety days[^]*Are returns free\?$/);
    expect(instructions).toMatch(
      /For customers\s+Sign as Otter[^]*atlas\.md is too large[^]*Never shout[^]*cite it/,
    );
    expect((await callsOf(s, id)).map(({ kind }) => kind)).toEqual(['tool', 'runtime']);
    expect(
      JSON.stringify(await world.stack.sql('SELECT * FROM run_events WHERE run_id = $1', [id])),
    ).toContain('leaves out manners/atlas.md');
  });

  it("gives a program a step's own skills and knowledge", async () => {
    const { s } = await withProgram(world, 'acp');
    await new Library(s).fill(HANDBOOK);
    const step = { id: 'do', agent: 'main', prompt: 'Returns?', skills: ['manners'], knowledge: ['docs'] };
    await s.define([SKILL, { name: 'flow', steps: [step] }]);
    expect((await s.ended(await s.start({ name: 'flow' }))).output).toMatch(
      /Follow these skills.*Sign as Otter.*ninety days/,
    );
  });

  it('keeps a private collection from a person who may not read it, and hides the run of one who may', async () => {
    const { s, hermes } = await withHermes(world, 'C');
    await new Library(s).fill(HANDBOOK, { visibility: 'private' });
    await s.define([{ ...AGENT, knowledge: ['docs'] }]);
    hermes.onRun = (run) => run.complete('They are.');
    const { key } = await s.person('member');
    await expect(s.start({}, { key })).rejects.toThrow('that you cannot use');
    const id = await s.start({ input: 'Are returns free?' });
    expect((await s.ended(id)).output).toBe('They are.');
    await expect(s.read(id, { key })).rejects.toMatchObject({ code: 'NOT_FOUND' });
  });

  it('searches no private collection for a run that release 1 left open to others', async () => {
    const { s, hermes } = await withHermes(world, 'C');
    await new Library(s).fill(HANDBOOK, { visibility: 'private' });
    await s.define([
      { ...AGENT, knowledge: ['docs'] },
      { name: 'flow', limits: { concurrency: 1 }, steps: [{ id: 'do', agent: 'main', prompt: 'Returns?' }] },
    ]);
    await s.start({ name: 'flow' });
    const first = await hermes.run();
    // Before any worker has read the row, since a worker keeps its own copy.
    const accepted = hold(world.stack, 'run.accepted', s.workspaceId);
    const starting = s.start({ name: 'flow' });
    await accepted.reached();
    await world.stack.sql("UPDATE runs SET private_to = NULL WHERE workspace_id = $1 AND status = 'queued'", [
      s.workspaceId,
    ]);
    accepted.release();
    await starting;
    first.complete('Done');
    expect([first.body.input, (await hermes.run(1)).body.input]).toEqual([
      expect.stringContaining('ninety days'),
      'Returns?',
    ]);
  });

  it('gives a skill that nobody has trusted only to a runtime that allows untrusted runs', async () => {
    const { s, hermes } = await withHermes(world, 'C');
    await s.define([SKILL], (await s.person('builder')).key);
    await s.define([{ ...AGENT, skills: ['manners'] }]);
    expect([(await s.ended(await s.start())).error.code, hermes.runs]).toEqual(['not_allowed', []]);
  });
}
