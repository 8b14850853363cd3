import { freePort } from '@forge/host';
import { replay } from '../library/replaying';
import { Visitor } from '../serving/visitor';
import { build, distPath } from '../support/build';
import { createDatabase } from '../support/database';
import { type ModelServer, startModelServer } from '../support/model-server';
import { OPERATOR_EMAIL, signIn } from '../support/people';
import { mustRun } from '../support/run-command';
import { type GqlOptions, Stack } from '../support/stack';
import { until } from '../support/until';
import { apply } from '../definitions/helpers';
import { deliver } from '../triggers/helpers';
import { ask, readRelease, releaseNames, SECRET_KEY } from './release';

/**
 * A search must find the same passages in the same order. Their scores are today's, and were never stored. The one
 * question that had been decided must no longer be told of as new and waiting.
 */
function asToday(reply: object): object {
  return JSON.parse(JSON.stringify(reply), (_key, value) => {
    if (value?.__typename === 'Passage') delete value.score;
    if (value?.title !== 'refund waits for a decision') return value;
    return {
      ...value,
      title: 'refund asked for a decision: approved by operator',
      readAt: expect.any(String),
    };
  });
}

describe.each(releaseNames())('the database of release %s', (name) => {
  const release = readRelease(name);
  const { workspaceId, hookPath, embedKey, inFlight } = release['facts.json'];
  let stack: Stack;
  let model: ModelServer;
  let as: GqlOptions;

  beforeAll(async () => {
    model = await startModelServer(() => 'the rest');
    const env = { FORGE_SECRET_KEY: SECRET_KEY, FORGE_AI_BASE_URL: model.url, FORGE_SWEEP_INTERVAL: '2' };
    stack = new Stack(await createDatabase(), await freePort(), env);
    await stack.sql(release['database.sql']);
    await build('api', 'console');
    await mustRun(process.execPath, [distPath('migrate.js')], stack.processOptions());
    await stack.startApi();
    as = {
      cookie: (await signIn(stack, OPERATOR_EMAIL)).cookie,
      headers: { 'x-forge-workspace': workspaceId },
    };
  });
  afterAll(() => Promise.all([stack?.stop(), model?.close()]));

  // One test, since what goes on changes what there was to read.
  it('opens whole, and its runs, webhook, embed and secrets go on', async () => {
    for (const { reply, ...reading } of release['replies.json'])
      expect(await ask(stack, reading, as)).toMatchObject(asToday(reply));

    expect(
      await stack.sql(
        'SELECT purpose, sum(cost_usd) AS usd FROM ledger_entries WHERE cost_usd > 0 GROUP BY 1 ORDER BY 1',
      ),
    ).toEqual(
      await stack.sql(`SELECT 'goldenSet' AS purpose, sum(cost_usd) AS usd FROM shared_caps JOIN golden_generations USING (id)
        UNION ALL SELECT 'run', sum(cost_usd) FROM runs WHERE parent_id IS NULL`),
    );

    // The histories are replayed in tests/replay. Here each workflow begins again, from the input that it had.
    const tops = release['histories.json'].filter(({ workflowId }) =>
      Object.values(inFlight).includes(workflowId),
    );
    for (const { workflowId, history } of tops) {
      const { data } = history.events[0].workflowExecutionStartedEventAttributes.input.payloads[0];
      const args = [JSON.parse(Buffer.from(data, 'base64').toString())];
      await stack.temporal.workflow.start('run', { workflowId, taskQueue: stack.taskQueue, args });
    }
    const gql = (query: string) => stack.gql(query, {}, as);
    await gql(`mutation { signalRun(id: "${inFlight.event}", event: "paid") { duplicate } }`);
    await gql(`mutation { cancelRun(id: "${inFlight.timer}") { id } }`);
    for (const { id } of (await gql('{ approvals(closed: false) { nodes { id } } }')).approvals.nodes)
      await gql(`mutation { decideApproval(id: "${id}", decision: approve) { id } }`);
    // Release 1's document was searched above, while it waited to be read again. A later one's needs no second reading.
    const toRead = () => stack.sql(`SELECT name FROM documents WHERE outdated OR status <> 'ready'`);
    expect(await toRead()).toEqual(name === '1' ? [{ name: 'depots.md' }] : []);
    await stack.startWorker();
    const ended = async (id: string) =>
      (
        await until(
          async () =>
            await gql(`{ run(id: "${id}") { endedAt status } }`).then(({ run }) => run.endedAt && run),
        )
      ).status;
    expect(await Promise.all(Object.values(inFlight).map(ended))).toEqual([
      ...['succeeded', 'succeeded', 'cancelled', 'succeeded', 'succeeded'],
    ]);
    expect(model.requests.map(({ prompt }) => prompt).sort()).toEqual([
      ...Array(5).fill('Finish the draft'),
      'Think',
    ]);

    await until(async () => !(await gql('{ indexingOldRuns }')).indexingOldRuns, { timeoutMs: 90_000 });
    expect(await gql('{ runs(search: "disk") { total } failures { groups { name stepId } } }')).toEqual({
      runs: { total: 1 },
      failures: { groups: [{ name: 'refund', stepId: 'break' }] },
    });

    await until(async () => (await toRead()).length === 0, { timeoutMs: 90_000 });
    for (const { reply, ...reading } of release['replies.json'])
      if (JSON.stringify(reading).includes('"docs"'))
        expect(await ask(stack, reading, as)).toMatchObject(asToday(reply));

    // What that release recorded is enough to replay its runs, so no model is asked.
    const api = { gql: (query: string, variables?: object) => stack.gql(query, variables, as) };
    for (const target of ['main', 'refund', 'parent', 'timer']) {
      const { total, said } = await replay(api, { name: target, spendUsd: 0 });
      expect([target, total > 0, said.flat()]).toEqual([target, true, []]);
    }

    expect(await ended((await deliver(stack.url + hookPath, { alert: 'again' })).runId)).toBe('succeeded');
    expect(JSON.stringify(await (await Visitor.arrive(stack.url, embedKey)).ask('Hello'))).toContain(
      'the rest',
    );
    expect((await stack.cli(['doctor', '--json'])).json.checks).toContainEqual(
      expect.objectContaining({ check: 'Secrets', status: 'ok' }),
    );
  });

  it('takes back what it exported, as it was', async () => {
    const { items } = await apply(stack, release['export.yaml'], as);
    expect(items).toContainEqual(expect.objectContaining({ kind: 'agent', name: 'main' }));
    expect(items.filter(({ action }: any) => action !== 'unchanged')).toEqual([]);
  });
});
