import { reportOf, startReplay } from '../library/replaying';
import { hold } from '../support/fault-points';
import { until } from '../support/until';
import { never, type World } from '../support/world';
import { recoversFromAnOutage } from './bulk/outage';
import { agent, onProvider } from './completions/helpers';
import { EXAMPLES_PART_WAY } from './examples';

const pay = { id: 'pay', tool: 'billing/pay' };
const paid = { pay: () => 'paid' };

export function killedWorkers(world: World): void {
  const killWorkers = () => Promise.all(world.stack.workers.map((worker) => worker.kill('SIGKILL')));

  test('after kill -9 of the worker, finished work stays finished and only what is safe is repeated', async () => {
    const five = await world.scene();
    five.answer(({ prompt }) =>
      five.requests.length === 4 ? { text: 'half', hang: true } : `did ${prompt}`,
    );
    const firstHangs = () => {
      let calls = 0;
      return () => (++calls === 1 ? never() : 'answered');
    };
    const payment = await world.scene({ tools: { pay: firstHangs() } });
    const lookup = await world.scene({ tools: { look: { handler: firstHangs(), readOnly: true } } });
    const thinkers = await Promise.all(
      (['responses', 'anthropic'] as const).map(async (api) => {
        const s = await world.scene({ tools: paid });
        const secondTurn = firstHangs();
        const requests = await onProvider(world, s, api, ({ toolResults }) =>
          toolResults.length > 0 ? secondTurn() : { reasoning: 'It is due.', toolCalls: [{ name: 'pay' }] },
        );
        const id = await s.begin(agent, { input: 'Pay' });
        await until(() => requests().length === 2);
        return { s, id, requests };
      }),
    );
    const ids = await Promise.all([
      five.begin({ steps: [1, 2, 3, 4, 5].map((n) => ({ id: `s${n}`, prompt: `${n}` })) }),
      payment.begin({ steps: [pay] }),
      lookup.begin({ steps: [{ id: 'look', tool: 'billing/look' }] }),
    ]);
    await until(
      () => five.requests.length === 4 && payment.billing.calls.length + lookup.billing.calls.length === 2,
    );

    await killWorkers();
    await world.stack.startWorker();

    // The promise is 15 s from a new worker's start.
    await until(() => five.requests.length > 4, { timeoutMs: 15_000 });
    expect(await five.ended(ids[0])).toMatchObject({ status: 'succeeded', output: 'did 5' });
    expect(five.prompts).toEqual(['1', '2', '3', '4', '4', '5']);
    expect((await lookup.ended(ids[2])).output).toBe('answered');

    for (const { s, id, requests } of thinkers) {
      expect((await s.ended(id)).output).toBe('answered');
      const [, cutOff, again] = requests().map(({ body }) => JSON.stringify(body));
      expect([again, requests().length, s.billing.calls.length]).toEqual([cutOff, 3, 1]);
      expect(again).toMatch(/"(encrypted_content|signature)":"\S+"/);
    }

    const [question] = await payment.pending(ids[1]);
    expect([question.kind, payment.billing.calls.length]).toEqual(['unknownOutcome', 1]);
    await payment.decide(question.id, 'takeAsDone');
    expect((await payment.ended(ids[1])).status).toBe('succeeded');
    expect(payment.billing.calls).toHaveLength(1);
  });

  test('after kill -9 between an answer and its record, a person is asked and nothing is sent again', async () => {
    await killWorkers();
    await world.stack.startWorker({ FORGE_WORKER_TIMEOUT: '4' });
    const s = await world.scene({ tools: paid });
    const answered = hold(world.stack, 'call.answered', s.workspaceId);
    const id = await s.begin({ steps: [pay] });
    await answered.reached();
    const { pendingActivities } = (await world.stack.temporal.workflow.getHandle(id).describe()).raw;
    expect(Number(pendingActivities![0]!.activityOptions!.heartbeatTimeout!.seconds)).toBe(4);

    await killWorkers();
    answered.release();
    await world.stack.startWorker();
    const [question] = await s.pending(id);
    expect([question.kind, s.billing.calls.length]).toEqual(['unknownOutcome', 1]);
  });

  test('runs end as their starting version says, through a restart of everything and an edit', async () => {
    const s = await world.scene({ tools: paid });
    const versioned = (version: number) => [
      { name: 'child', steps: [{ id: 'say', set: { version } }] },
      {
        steps: [
          { ...pay, args: { version }, approval: true },
          { id: 'child', call: 'child' },
        ],
      },
      {
        name: 'sleeper',
        steps: [
          { id: 'rest', wait: '3s' },
          { id: 'child', call: 'child' },
        ],
      },
    ];
    await s.define(versioned(1));
    const [approved, cancelled] = [await s.start(), await s.start()];
    const [approval] = await s.pending(approved);
    const sleeper = await s.start({ name: 'sleeper' });
    await s.waiting(sleeper);

    await killWorkers();
    await s.decide(approval.id, 'approve');
    await s.cancel(cancelled);
    const queued = await s.start({ name: 'sleeper' });
    await s.define(versioned(2));
    await until(async () => (await s.read(queued)).waitingFor[0]?.kind === 'worker');
    await world.stack.apis[0]!.kill('SIGKILL');
    await Promise.all([world.stack.startApi(), world.stack.startWorker()]);

    for (const id of [approved, sleeper, queued]) {
      expect(await s.ended(id)).toMatchObject({ status: 'succeeded', output: { version: 1 } });
    }
    expect(await s.status(cancelled)).toBe('cancelled');
    expect(s.received('pay')).toEqual([{ version: 1 }]);
  });

  test('a bulk retry goes on after kill -9 of the worker and the loss of its workflow, and sends nothing twice', async () => {
    await recoversFromAnOutage(world, { runs: 8, doubtful: 2, losesWorkflow: true });
  });

  test('the examples with branches and undos go on after kill -9 of the worker, and do nothing twice', async () => {
    const checks = await Promise.all(EXAMPLES_PART_WAY.map((takePartWay) => takePartWay(world)));
    await killWorkers();
    await world.stack.startWorker();
    await Promise.all(checks.map((check) => check()));
  });

  test('a replay goes on after kill -9 of the worker, and still sends nothing', async () => {
    const s = await world.scene({ tools: paid });
    const isChanged = ({ prompt }: { prompt: string }) => prompt.startsWith('Now');
    let hangs = true;
    s.answer((request) => (hangs && isChanged(request) ? { text: 'half', hang: true } : 'fine'));
    const steps = (word: string) => [
      pay,
      { id: 'note', prompt: `${word} {{input}}` },
      { ...pay, id: 'more', if: `int(input) > ${word === 'Now' ? 8 : 9}` },
    ];
    await s.define([{ steps: steps('Then') }]);
    // More than are replayed at once, so that some have not begun at the kill.
    const ids = await Promise.all(Array.from({ length: 10 }, (_, n) => s.start({ input: `${n + 1}` })));
    for (const id of ids) await s.ended(id);
    await s.define([{ steps: steps('Now') }]);
    const id = await startReplay(s);
    await until(() => s.requests.some(isChanged));

    await killWorkers();
    hangs = false;
    await world.stack.startWorker();
    const report = await reportOf(s, id);
    expect(report).toMatchObject({ status: 'finished', same: 9, changed: 1, repliesAsked: 10 });
    expect(report.runs.find(({ outcome }: any) => outcome === 'changed').id).toBe(ids[8]);
    expect(s.received('pay')).toHaveLength(11);
  });
}
