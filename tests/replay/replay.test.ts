import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { readRelease, releaseNames } from '../compatibility/release';
import { build, distPath } from '../support/build';

const FOLDER = join(__dirname, 'histories');
const saved = readdirSync(FOLDER).map((file) => ({
  workflowId: file,
  history: JSON.parse(gunzipSync(readFileSync(join(FOLDER, file))).toString()),
}));

async function replay(histories: typeof saved) {
  const failures: string[] = [];
  const options = { workflowBundle: { codePath: distPath('workflows.js') } };
  for await (const { workflowId, error } of Worker.runReplayHistories(options, histories)) {
    if (error) failures.push(`${workflowId}: ${error.message}`);
  }
  return failures;
}

beforeAll(async () => {
  Runtime.install({
    logger: new DefaultLogger('ERROR', () => undefined),
    telemetryOptions: { logging: { forward: {}, filter: 'ERROR' } },
  });
  await build('worker');
});

test("runs that were in flight under earlier code replay under today's", async () => {
  expect(saved.length).toBeGreaterThan(10);
  expect(await replay(saved)).toEqual([]);
});

test.each(releaseNames())('the runs that release %s left in flight replay', async (name) => {
  const open = readRelease(name)['histories.json'];
  expect(open.length).toBeGreaterThan(4);
  expect(await replay(open)).toEqual([]);
});

test('a history that the code would not have made fails', async () => {
  const { history } = saved.find(({ workflowId }) => workflowId.startsWith('steps-'))!;
  const altered = JSON.parse(JSON.stringify(history).replace('"name":"advance"', '"name":"giveUp"'));
  expect(await replay([{ workflowId: 'altered', history: altered }])).toEqual([
    expect.stringMatching(/nondeterminism/i),
  ]);
});
