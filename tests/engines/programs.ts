import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { until } from '../support/until';
import type { World } from '../support/world';
import { callsOf, testRuntime, withProgram } from './helpers';

const it = test.concurrent;

export function programTests(world: World): void {
  it('resumes an ACP session, and tells a new one the history when that is gone', async () => {
    const { s, sessions } = await withProgram(world, 'acp');
    expect((await testRuntime(s)).found).toBe('ACP agent test-agent 1.0. It resumes its sessions.');
    const { id, conversationId } = await s.chat('One');
    await s.ended(id);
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
    expect((await callsOf(s, id))[1]).toMatchObject({ name: 'Deploy', text: 'live' });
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
