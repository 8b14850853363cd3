import { mkdtempSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Generation, Hermes, HERMES_KEY } from '../support/hermes-server';
import type { Scene } from '../support/scene';
import type { World } from '../support/world';

/** The agent `main`, on the runtime `outside`. */
export const AGENT = { kind: 'agent', runtime: 'outside', model: undefined };

export async function withHermes(world: World, generation: Generation, fields: object = {}) {
  const hermes = new Hermes(generation);
  const [s, api] = await Promise.all([world.scene(), world.api(hermes.handle)]);
  await s.secret('HERMES', HERMES_KEY);
  await s.define([
    {
      kind: 'runtime',
      name: 'outside',
      type: 'hermes',
      url: api.url,
      apiKey: { secret: 'HERMES' },
      ...fields,
    },
    AGENT,
  ]);
  return { s, hermes, api };
}

export async function withProgram(world: World, type: 'acp' | 'codex', env: object = {}) {
  const s = await world.scene();
  const sessions = mkdtempSync(join(world.stack.home, 'sessions-'));
  const args = [join(__dirname, '../support', type === 'acp' ? 'acp-agent.mjs' : 'codex-app-server.mjs')];
  await s.secret('TOKEN', 'a-secret-token');
  await s.define([
    {
      kind: 'runtime',
      name: 'outside',
      type,
      command: process.execPath,
      args,
      env: { SESSIONS: sessions, ...env },
    },
    { ...AGENT, instructions: 'Be brief.' },
  ]);
  return {
    s,
    sessions,
    log: () =>
      readFileSync(join(sessions, 'log'), { encoding: 'utf8', flag: 'a+' }).split('\n').filter(Boolean),
  };
}

export async function testRuntime(s: Scene) {
  return (await s.gql('mutation { testRuntime(name: "outside") { found error } }')).testRuntime;
}

export async function callsOf(s: Scene, id: string): Promise<any[]> {
  return (await s.read(id)).visits[0]?.calls ?? [];
}
