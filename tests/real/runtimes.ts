import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { AGENT } from '../engines/helpers';
import { Library } from '../library/library';
import type { Scene } from '../support/scene';
import type { World } from '../support/world';

/** The environment of a proxy that lets nothing through. The file's tests fail if a runtime has tried it. */
export function useClosedProxy(): Record<string, string> {
  const env = { NO_PROXY: '127.0.0.1,localhost' };
  const tried: unknown[] = [];
  const proxy = createServer()
    .on('request', ({ url }, response) => (tried.push(url), response.writeHead(403).end()))
    .on('connect', ({ url }, socket) => (tried.push(url), socket.destroy()));
  beforeAll(async () => {
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    const url = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
    Object.assign(env, { HTTP_PROXY: url, HTTPS_PROXY: url });
  });
  afterAll(() => {
    proxy.close();
    expect(tried).toEqual([]);
  });
  return env;
}

export function newFolder(world: World): string {
  return mkdtempSync(join(world.stack.home, 'folder-'));
}

/** An empty folder, and a command to remove it that every runtime holds to be dangerous. */
export function removable(parent: string): { command: string; isThere(): boolean } {
  const path = join(mkdtempSync(join(parent, 'work-')), 'build');
  mkdirSync(path);
  return { command: `rm -r ${path}`, isThere: () => existsSync(path) };
}

/** Gives the agent `main` a skill and a collection. Returns what its model must see when asked about returns. */
export async function addLibrary(s: Scene): Promise<string[]> {
  await new Library(s).fill({ 'handbook.md': 'Returns are free for ninety days.' });
  const skill = {
    description: 'For customers',
    body: 'Sign as Otter.',
    files: { 'tone.md': 'Never shout.' },
  };
  await s.define([
    { kind: 'skill', name: 'manners', ...skill },
    { ...AGENT, skills: ['manners'], knowledge: ['docs'] },
  ]);
  return ['Sign as Otter.', 'Never shout.', 'Returns are free for ninety days.'];
}

export function countIn(text: string, part: string): number {
  return text.split(part).length - 1;
}
