import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { tether } from '@forge/host';
import { startBackground } from '../support/background';
import { distPath, runFolder } from '../support/build';
import { type CommandOptions, runCommand } from '../support/run-command';
import type { Stack } from '../support/stack';

/** A new folder that holds these files. */
export function folderWith(files: Record<string, string | Buffer>): string {
  const folder = mkdtempSync(join(runFolder(), 'files-'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** The command as the holder of a key, from a folder that has no installation. */
export function cliFor(stack: Stack, key: string) {
  const env = { FORGE_URL: stack.url, FORGE_API_KEY: key, FORGE_HOME: join(runFolder(), 'no-home') };
  const forge = (args: string[], options: CommandOptions = {}) =>
    stack.cli(args, { ...options, env: { ...env, ...options.env } });
  const shell = (line: string) => [
    '-c',
    `forge() { '${process.execPath}' '${distPath('forge.js')}' "$@"; }; ${line}`,
  ];

  return Object.assign(forge, {
    /** The JSON of a command that must succeed. */
    async json(args: string[], options?: CommandOptions) {
      const { status, stderr, json } = await forge([...args, '--json'], options);
      if (status !== 0) throw new Error(`forge ${args.join(' ')} exited with ${status}: ${stderr}`);
      return json;
    },
    background: (args: string[]) =>
      startBackground(process.execPath, [distPath('forge.js'), ...args], stack.processOptions(env)),
    shell: (line: string) => runCommand('bash', shell(line), stack.processOptions(env)),
    /** On a terminal, where `answer` is typed once `prompt` has appeared. Returns all that the terminal showed. */
    terminal: (args: string[], prompt?: string, answer?: string) =>
      onTerminal(args, stack.processOptions({ ...env, TERM: 'xterm-256color' }), prompt, answer),
  });
}

async function onTerminal(args: string[], options: CommandOptions, prompt?: string, answer?: string) {
  const line = [process.execPath, distPath('forge.js'), ...args].map((arg) => `'${arg}'`).join(' ');
  const flags = ['-qec', line, '/dev/null'];
  const child = spawn('script', flags, { ...options, detached: true });
  tether(child, 'SIGKILL');
  let screen = '';
  child.stdout.setEncoding('utf8').on('data', (chunk: string) => {
    const asked = prompt !== undefined && screen.includes(prompt);
    screen += chunk;
    if (!asked && prompt !== undefined && screen.includes(prompt)) child.stdin.write(`${answer}\r`);
  });
  const [status] = await once(child, 'close');
  return { status, screen };
}
