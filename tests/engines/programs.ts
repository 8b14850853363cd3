import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { until } from '../support/until';
import type { World } from '../support/world';
import { AGENT, callsOf, testRuntime, withProgram } from './helpers';

const it = test.concurrent;

export function programTests(world: World): void {
  it('resumes an ACP session, and tells a new one the history when that is gone', async () => {
    const { s, sessions } = await withProgram(world, 'acp');
    expect((await testRuntime(s)).found).toBe('ACP agent test-agent 1.0. It resumes its sessions.');
    const { id, conversationId } = await s.chat('One');
    expect(await s.ended(id)).toMatchObject({ inputTokens: 100, outputTokens: 5 });
    const heardAfter = async (message: string) =>
      JSON.parse((await s.ended((await s.chat(message, conversationId)).id)).output);
    expect(await heardAfter('Two')).toEqual(['<instructions>\nBe brief.\n</instructions>\n\nOne', 'Two']);
    for (const file of readdirSync(sessions)) rmSync(join(sessions, file));
    expect(await heardAfter('Three')).toEqual([
      expect.stringMatching(/Be brief[^]*User: One[^]*User: Two[^]*Three$/),
    ]);
  });

  it('allows an ACP agent once, and cancels its turn at a rejection', async () => {
    const { s, log } = await withProgram(world, 'acp');
    const id = await s.start({ input: 'deploy' });
    expect((await s.decideNext(id)).previews).toEqual([{ command: 'make deploy' }]);
    expect((await s.ended(id)).output).toBe('Deployed.');
    expect((await callsOf(s, id))[1]).toMatchObject({
      name: 'Deploy',
      args: { command: 'make deploy' },
      text: 'live',
    });
    const rejected = await s.start({ input: 'deploy' });
    await s.decideNext(rejected, 'reject');
    expect((await s.ended(rejected)).status).toBe('rejected');
    await until(() => log().length === 3);
    expect(log().sort()).toEqual(['cancel', 'cancelled', 'the allow_once']);
  });

  it('gives a program only its own environment, hides its secrets, and reports its crash', async () => {
    const { s } = await withProgram(world, 'acp', { TOKEN: { secret: 'TOKEN' } });
    const environment = JSON.parse((await s.ended(await s.start({ input: 'environment' }))).output);
    expect(environment).toEqual({
      PATH: expect.any(String),
      SESSIONS: expect.any(String),
      TOKEN: '[redacted]',
    });
    expect((await s.ended(await s.start({ input: 'crash' }))).error).toEqual({
      code: 'lost',
      message: 'The runtime outside: Its process ended (status 3): Out of memory',
    });
  });

  it("speaks Codex's protocol, resumes its thread, and counts a repeated usage report once", async () => {
    const { s } = await withProgram(world, 'codex');
    const { id, conversationId } = await s.chat('Clean');
    expect((await s.decideNext(id)).summary).toBe('main needs permission to run a command: rm -r build');
    expect(await s.ended(id)).toMatchObject({
      output: 'thread/start Be brief. accept',
      inputTokens: 20,
      outputTokens: 5,
    });
    const next = await s.chat('Again', conversationId);
    await s.decideNext(next.id);
    expect((await s.ended(next.id)).output).toBe('thread/resume Be brief. accept');
    await s.define([{ ...AGENT, instructions: 'Be kind.' }]);
    const last = await s.chat('Once more', conversationId);
    await s.decideNext(last.id);
    expect((await s.ended(last.id)).output).toMatch(
      /^thread\/resume Be brief\. These replace.*\s+Be kind\. accept$/,
    );
  });

  it("asks before Codex calls an MCP tool, and passes on the server's own question as a form", async () => {
    const { s } = await withProgram(world, 'codex');
    const id = await s.start({ input: 'book' });
    expect(await s.decideNext(id)).toMatchObject({
      kind: 'permission',
      previews: [{ tool: 'travel/book', args: { to: 'Oslo' } }],
      form: null,
    });
    const [question] = await s.pending(id);
    expect(question).toMatchObject({
      message: expect.stringContaining('Which seat?'),
      formValues: { meal: false },
    });
    await expect(s.decide(question.id, 'approve')).rejects.toThrow(/seat must have a value/);
    await s.decide(question.id, 'approve', { values: { seat: '4A' } });
    expect((await s.ended(id)).output).toBe('accept {} accept {"meal":false,"seat":"4A"}');
  });

  it('says that a command cannot be started', async () => {
    const s = await world.scene();
    await s.define([{ kind: 'runtime', name: 'outside', type: 'codex', command: 'no-such-program' }]);
    expect((await testRuntime(s)).error).toContain('Cannot start no-such-program');
  });

  it('lets no other model answer for an agent that is only an MCP connection', async () => {
    const s = await world.scene();
    await s.define([{ kind: 'agent', connection: 'mcp', model: undefined }]);
    const { error } = await s.ended((await s.chat('Hello')).id);
    expect(error).toEqual({
      code: 'no_model',
      message: expect.stringContaining('no chat model configured for main'),
    });
  });
}
