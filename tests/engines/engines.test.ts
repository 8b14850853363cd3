import { Tracker } from '../issues/tracker';
import { until } from '../support/until';
import { never, useWorld } from '../support/world';
import { callsOf, withHermes, withProgram } from './helpers';
import { hermesTests } from './hermes';
import { libraryTests } from './library';
import { programTests } from './programs';

const world = useWorld({ env: { FORGE_AI_MODEL: 'the-default', FORGE_WORKER_TIMEOUT: '5' } });

describe('Hermes', () => hermesTests(world));
describe('a runtime that is a program', () => programTests(world));
describe('skills and knowledge on a runtime', () => libraryTests(world));

describe('once the others have ended', () => {
  it('a killed worker costs no Hermes run and starts none twice, and a lost process is reported', async () => {
    const [working, blocked, starting, piped] = await Promise.all([
      withHermes(world, 'A'),
      withHermes(world, 'C'),
      withHermes(world, 'B'),
      withProgram(world, 'acp'),
    ]);
    const tracker = new Tracker(working.s);
    const issue = await tracker.create({ assignee: 'main' });
    const dispatched = await working.hermes.run();
    dispatched.emit('tool.started', { tool: 'editor' });
    await until(async () => (await tracker.read(issue.id)).run.currentStep?.endsWith('editor'));
    expect([issue.run.dispatchPath, dispatched.body.input]).toEqual([
      'runtime',
      expect.stringContaining('Fix the invoice'),
    ]);

    blocked.hermes.onRun = (run) => (run.say('Before. '), run.ask('reboot').then(() => run.say('After.')));
    starting.hermes.losesReply = never;
    const ids = await Promise.all([
      blocked.s.start(),
      starting.s.start(),
      piped.s.start({ input: 'deploy' }),
    ]);
    const [[asked], [lost]] = await Promise.all([
      blocked.s.pending(ids[0]),
      piped.s.pending(ids[2]),
      starting.hermes.run(),
    ]);

    await world.stack.workers[0]!.kill('SIGKILL');
    await blocked.s.decide(asked.id, 'approve');
    dispatched.complete('The invoice is fixed.');
    starting.hermes.runs[0]!.complete('Started once');
    await world.stack.startWorker();

    await working.s.ended(issue.run.id);
    expect(await tracker.read(issue.id)).toMatchObject({
      status: 'done',
      summaries: [{ text: 'The invoice is fixed.' }],
      run: { inputTokens: 70 },
    });
    expect((await starting.s.ended(ids[1])).output).toBe('Started once');
    await until(async () => (await callsOf(blocked.s, ids[0]))[0].text === 'Before. After.');
    expect(blocked.hermes.runs[0]!.answers).toEqual(['once']);
    expect([working, blocked, starting].map(({ hermes }) => hermes.runs.length)).toEqual([1, 1, 1]);

    expect((await piped.s.ended(ids[2])).error).toEqual({
      code: 'lost',
      message: expect.stringContaining('lost with the worker'),
    });
    expect((await piped.s.approval(lost.id)).status).toBe('expired');

    // However much a turn says, its history stays as it is.
    const length = async () =>
      (await world.stack.temporal.workflow.getHandle(ids[0]).describe()).historyLength;
    const before = await length();
    for (let count = 0; count < 2000; count++) blocked.hermes.runs[0]!.say('.');
    await until(async () => (await callsOf(blocked.s, ids[0]))[0].text.length > 2000);
    expect(await length()).toBe(before);
  });

  it('a worker that is asked to stop passes on its Hermes turns', async () => {
    const { s, hermes } = await withHermes(world, 'C');
    hermes.onRun = (run) => run.ask('reboot').then(() => run.complete('Rebooted'));
    const id = await s.start();
    const [asked] = await s.pending(id);
    const worker = world.stack.workers[0]!;
    void worker.kill('SIGTERM');
    // Well before the two minutes that it would give a call.
    await until(() => !worker.isRunning());

    await s.decide(asked.id, 'approve');
    await world.stack.startWorker();
    expect((await s.ended(id)).output).toBe('Rebooted');
    expect(hermes.runs.map(({ answers }) => answers)).toEqual([['once']]);
  });
});
