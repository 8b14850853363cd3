import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Installation, newInstallation, stopLaunched } from '../launcher/installation';
import { build } from '../support/build';
import { until } from '../support/until';

/** Answers with its process id after that many seconds, or stops dead. */
const SERVER = `
  require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
    const { id, method, params } = JSON.parse(line);
    const reply = (result) => console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
    const serverInfo = { name: 'slow', version: '1' };
    if (method === 'initialize') reply({ protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo });
    if (method === 'tools/list') reply({ tools: [{ name: 'work', inputSchema: { type: 'object' } }] });
    if (method !== 'tools/call') return;
    if (params.arguments.seconds < 0) for (;;) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
    setTimeout(reply, params.arguments.seconds * 1000, { content: [{ type: 'text', text: String(process.pid) }] });
  });`;

let forge: Installation;
let launcher: Awaited<ReturnType<Installation['start']>>;

const step = (seconds: number, timeout?: string) => ({
  id: 'work',
  tool: 'slow/work',
  args: { seconds },
  timeout,
});
const start = async (name: string): Promise<string> =>
  (await forge.gql(`mutation { startRun(name: "${name}") { id } }`)).startRun.id;
const read = async (id: string) => (await forge.gql(`{ run(id: "${id}") { status output } }`)).run;
const reaches = (id: string, status: string) =>
  until(() => read(id).then((run) => run.status === status && run));
const leaves = (id: string) =>
  until(
    async () =>
      (await forge.sql(`SELECT FROM run_calls WHERE run_id = '${id}' AND status = 'started'`)).length,
  );

async function ends(pid: string): Promise<void> {
  const look = async () => process.kill(Number(pid), 0);
  await until(async () => !(await look().catch(() => false)));
}

beforeAll(async () => {
  await build('api', 'worker', 'cli');
  forge = await newInstallation();
  launcher = await forge.start();
  const steps = { quick: step(0, '20s'), hung: step(-1, '3s'), long: step(30), endless: step(3600) };
  const definitions = [
    { kind: 'mcpServer', name: 'slow', command: process.execPath, args: [join(forge.cwd, 'server.cjs')] },
    ...Object.entries(steps).map(([name, only]) => ({ kind: 'workflow', name, steps: [only] })),
  ];
  writeFileSync(join(forge.cwd, 'server.cjs'), SERVER);
  writeFileSync(join(forge.cwd, 'all.yaml'), definitions.map((each) => JSON.stringify(each)).join('\n---\n'));
  expect(await forge.forge(['apply', 'all.yaml'])).toMatchObject({ status: 0 });
});
afterAll(stopLaunched);

it("replaces an MCP server that hangs past a step's time-out, and ends it", async () => {
  const first = (await reaches(await start('quick'), 'succeeded')).output;
  const hung = await start('hung');
  await reaches(hung, 'waiting');
  expect((await reaches(await start('quick'), 'succeeded')).output).not.toBe(first);

  await forge.gql(`mutation { cancelRun(id: "${hung}") { id } }`);
  await ends(first);
});

it('lets a call of 30 s finish after Ctrl-C, and does not wait after a second one', async () => {
  const long = await start('long');
  await leaves(long);
  process.kill(-launcher.pid, 'SIGINT');
  expect([await launcher.exited, forge.running()]).toEqual([0, []]);
  launcher = await forge.start();
  await reaches(long, 'succeeded');

  const server = (await reaches(await start('quick'), 'succeeded')).output;
  await leaves(await start('endless'));
  process.kill(-launcher.pid, 'SIGINT');
  await until(() => launcher.output().includes('press Ctrl-C again'));
  // A second signal that comes sooner counts as the first one's echo.
  await sleep(1000);
  process.kill(-launcher.pid, 'SIGINT');
  await forge.untilNothingRuns();
  expect(await launcher.exited).toBe(0);
  await ends(server);
}, 240_000);
