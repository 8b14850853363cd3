import { once } from 'node:events';
import { readFileSync, symlinkSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { LIMITS } from '@forge/domain';
import { freePort, writeApiUrl, writeOperatorKey } from '@forge/host';
import { build, distPath, ROOT } from '../support/build';
import { type CommandOptions, runCommand } from '../support/run-command';
import { folderWith } from './helpers';

const workflow = (name: string) => `kind: workflow\nname: ${name}\nsteps:\n  - { id: a, wait: 1s }\n`;

function forge(args: string[], options: CommandOptions = {}, nodeFlags: string[] = []) {
  const command = [...nodeFlags, distPath('forge.js'), ...args];
  return runCommand(process.execPath, command, { cwd: folderWith({}), env: {}, ...options });
}

beforeAll(() => build('cli'));

describe('validate', () => {
  it('passes the examples, and warns only of the secrets that they need', async () => {
    const { status, stdout, stderr } = await forge(['validate', join(ROOT, 'examples')]);
    const missing = stderr
      .trim()
      .split('\n')
      .map((line) => /the secret "(\w+)" is not in these files/.exec(line)?.[1] ?? line);
    expect(missing.sort()).toEqual([
      'BANK_CLIENT_SECRET',
      'INVOICES_IMAP',
      'OPS_API_TOKEN',
      'OPS_API_TOKEN',
      'PURCHASING_DB',
      'SHOP_CLIENT_SECRET',
    ]);
    expect([status, stdout]).toEqual([
      0,
      expect.stringMatching(/^Valid: \d+ definitions in \d+ files, with 6 warnings\.\n$/),
    ]);
  });

  it('reports every problem at once, with file, line and field', async () => {
    const cwd = folderWith({
      'a.yaml': 'kind: agent\nname: a\ninstructons: x\nmodel: elsewhere\n',
      'b.yml': 'kind: workflow\nname: b\nsteps:\n  - id: one\n    wait: soon\n',
      'utf16.yaml': Buffer.from(`\uFEFF${workflow('c')}`, 'utf16le'),
      'huge.yaml': '#'.repeat(LIMITS.fileBytes + 1),
    });
    const { status, json, stderr } = await forge(['--json', 'validate', '.', 'gone.yaml'], { cwd });
    expect([status, json.valid, json.error.code]).toEqual([2, false, 'INVALID_DEFINITION']);
    expect(json.problems.map((p) => [p.file, p.line, p.field, p.severity, p.message])).toEqual([
      ['gone.yaml', 1, '', 'error', 'no such file or directory'],
      ['huge.yaml', 1, '', 'error', expect.stringContaining('limit of 2 MB')],
      ['utf16.yaml', 1, '', 'error', expect.stringContaining('save it as UTF-8')],
      ['a.yaml', 3, 'instructons', 'error', expect.stringContaining('Did you mean "instructions"?')],
      ['a.yaml', 4, 'model', 'warning', expect.stringContaining('elsewhere')],
      ['b.yml', 5, 'steps[0].wait', 'error', expect.stringContaining('duration')],
    ]);
    expect(stderr).toContain('b.yml:5:5: error: steps[0].wait: ');
  });

  it('reads folders, standard input and Windows files, and each file once', async () => {
    const cwd = folderWith({
      'flows/a.YAML': `\uFEFF${workflow('a').replaceAll('\n', '\r\n')}`,
      'flows/deep/b.json': '{"kind": "agent", "name": "b"}',
      'flows/notes.txt': 'not a definition',
      'flows/.hidden/c.yaml': 'broken: [',
      'flows/node_modules/d.json': '{}',
    });
    symlinkSync(join(cwd, 'flows'), join(cwd, 'flows/loop'));
    const args = ['validate', 'flows', './flows/a.YAML', '-', '--json'];
    const { status, json } = await forge(args, { cwd, stdin: workflow('piped') });
    expect([status, json.problems]).toEqual([0, []]);
    expect(json.definitions.map(({ name, file }) => `${name} ${file}`)).toEqual([
      'a flows/a.YAML',
      'b flows/deep/b.json',
      'piped <stdin>',
    ]);
  });

  it('does not call an empty folder valid', async () => {
    const { status, stderr } = await forge(['validate', 'flows'], {
      cwd: folderWith({ 'flows/notes.txt': '' }),
    });
    expect([status, stderr]).toEqual([2, 'There are no definitions in flows.\n']);
  });
});

describe('usage', () => {
  it.concurrent.each([
    [[], 'Name a command'],
    [['aply'], 'Did you mean apply?'],
    [['runs', 'list', '--limit', '0'], 'whole number'],
    [['run', 'x', '--var', 'novalue'], 'NAME=VALUE'],
    [['list', 'gadgets'], 'The kinds are'],
    [['keys', 'create', 'ci'], '--role'],
    [['audit', 'list', '--since', '2027-02-30'], 'Give a time'],
    [['approvals', 'approve', 'x', '--output', '1'], '--done'],
    [['approvals', 'approve', 'x', 'y', '--set', 'a=1'], '--set goes with one approval'],
    [['runs', 'signal', 'x', 'paid', '--data', '{a'], '--data takes JSON'],
  ])('exits 2 with one JSON value for %j', async (args, message) => {
    const { status, json } = await forge([...args, '--json']);
    expect([status, json]).toEqual([
      2,
      { error: { code: 'BAD_USAGE', message: expect.stringContaining(message) } },
    ]);
  });

  it('answers --version in JSON too', async () => {
    const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
    expect(await forge(['--json', '--version'])).toMatchObject({ status: 0, json: { version } });
  });

  it('starts without the libraries that the command does not need', async () => {
    const spy = "process.on('exit', () => console.error(Object.keys(require.cache).join()))";
    const flags = ['--require', join(folderWith({ 'spy.js': spy }), 'spy.js')];
    const help = await forge(['--help'], {}, flags);
    const validate = await forge(['validate', '-'], { stdin: workflow('a') }, flags);
    expect(help.stdout).toContain('Examples:');
    expect(help.stderr).not.toMatch(/node_modules\/(yaml|ajv|re2js|@marcbachmann)\//);
    expect(validate.stderr).toContain('node_modules/yaml/');
    for (const { stderr } of [help, validate])
      expect(stderr).not.toMatch(
        /node_modules\/(@temporalio|@nestjs|@pydantic|typeorm|graphql|pg|pino|openai)\//,
      );
  });
});

describe('finding the server', () => {
  async function withServer(listener: RequestListener, use: (url: string) => Promise<void>) {
    const server = createServer(listener).listen(0, '127.0.0.1');
    await once(server, 'listening');
    await use(`http://127.0.0.1:${(server.address() as AddressInfo).port}`).finally(() => server.close());
  }

  async function stoppedHome() {
    const home = folderWith({});
    writeApiUrl(home, `http://127.0.0.1:${await freePort()}`);
    writeOperatorKey(home, 'forge_operator');
    return home;
  }

  it('says how to start one, where there is none or it has stopped', async () => {
    const never = await forge(['list', '--json']);
    expect([never.status, never.json.error.code]).toEqual([1, 'BAD_SETUP']);
    expect(never.stderr).toContain('Run `forge start`');
    const stopped = await forge(['run', 'x', '--wait', '--json'], {
      env: { FORGE_HOME: await stoppedHome() },
    });
    expect([stopped.status, stopped.json.error.code]).toEqual([1, 'UNREACHABLE']);
    expect(stopped.stderr).toMatch(/^Cannot reach Forge at .*ECONNREFUSED.*`forge start`\.\n$/);
  });

  it("keeps the operator's key from any other address, and names what is not Forge", async () => {
    const keys: unknown[] = [];
    const page: RequestListener = (request, response) => {
      keys.push(request.headers.authorization);
      response.end('<html></html>');
    };
    await withServer(page, async (url) => {
      const env = { FORGE_HOME: await stoppedHome(), FORGE_URL: url };
      expect((await forge(['list'], { env })).stderr).toContain('Set FORGE_API_KEY');
      const cwd = folderWith({ '.env': 'FORGE_API_KEY=forge_given\n' });
      expect((await forge(['list'], { env, cwd })).stderr).toContain("is not Forge's (HTTP 200)");
      expect(keys).toEqual(['Bearer forge_given']);
    });
  });

  it('does not repeat a change whose answer was lost, and says that it may have been made', async () => {
    let requests = 0;
    const hangUp: RequestListener = (request) => {
      requests++;
      request.resume().on('end', () => request.socket.destroy());
    };
    await withServer(hangUp, async (url) => {
      const { status, stderr } = await forge(['run', 'x'], {
        env: { FORGE_URL: url, FORGE_API_KEY: 'forge_a' },
      });
      expect([status, requests, stderr]).toEqual([1, 1, expect.stringContaining('may have been made')]);
    });
  });
});
