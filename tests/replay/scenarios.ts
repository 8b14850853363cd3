import { Tracker } from '../issues/tracker';
import { facts, Library, scholar } from '../library/library';
import { crowdHistory } from '../support/history';
import { withHermes } from '../engines/helpers';
import type { Scene } from '../support/scene';
import { until } from '../support/until';
import { never, type World } from '../support/world';

const fail = () => Promise.reject(new Error('no'));
const pay = { id: 'pay', tool: 'billing/pay' };
const ask = { id: 'ask', approval: true };
const end = { id: 'end', set: { done: true } };

/** Each takes one workflow down a path of the workflow code, and returns its id. */
export const scenarios: Record<string, (s: Scene, world: World) => Promise<string>> = {
  steps: (s) =>
    s.begin({
      steps: [
        { id: 'say', prompt: 'hi', goto: { to: 'say', if: 'visits < 2' } },
        pay,
        { id: 'rest', wait: '1s' },
        end,
      ],
    }),

  async approvals(s) {
    const id = await s.begin({
      steps: [ask, { id: 'late', approval: { timeout: '1s', onTimeout: 'end' } }, pay, end],
    });
    await s.decideNext(id);
    return id;
  },

  retries: (s) =>
    s.begin({
      steps: [
        { id: 'try', tool: 'billing/fail', retry: { attempts: 2, delay: '100ms' }, onError: 'end' },
        end,
      ],
    }),

  outage(s) {
    s.answer(() => (s.requests.length <= 3 ? { status: 503 } : 'back'));
    return s.begin({ steps: [{ id: 'ask', prompt: 'hi' }, end] });
  },

  async 'unknown-outcome'(s) {
    const id = await s.begin({ steps: [{ id: 'slow', tool: 'billing/slow', timeout: '2s' }, end] });
    await s.decideNext(id, 'takeAsDone');
    return id;
  },

  async 'tool-loop'(s) {
    await s.define([{ kind: 'agent', name: 'helper' }]);
    const toolCalls = [{ name: 'pay' }, { name: 'gated' }, { name: 'agent/helper', args: { input: 'help' } }];
    s.answer(({ tools, toolResults }) =>
      tools.length > 0 && toolResults.length === 0 ? { toolCalls } : 'ok',
    );
    const id = await s.begin({
      steps: [{ id: 'do', prompt: 'go', tools: ['billing/*'], agents: ['helper'], timeout: '1m' }],
    });
    await s.decideNext(id);
    return id;
  },

  async branches(s) {
    const race = {
      id: 'race',
      first: true,
      parallel: { person: [ask], clock: [{ id: 'rest', wait: '1s' }] },
    };
    return s.begin({
      steps: [{ id: 'never', if: 'false', wait: '1h' }, race, { id: 'all', each: [1, 2], steps: [pay] }, end],
    });
  },

  async 'fan-out'(s) {
    await s.define([{ name: 'child', steps: [{ id: 'divide', set: { n: '6 / input' } }] }]);
    return s.begin({
      steps: [{ id: 'all', each: [1, 2, 0, 3, 6], concurrency: 2, call: 'child', input: '{{item}}' }],
    });
  },

  async cancelled(s) {
    await s.define([{ name: 'child', steps: [{ id: 'slow', tool: 'billing/slow' }] }]);
    const id = await s.begin({ steps: [{ id: 'child', call: 'child' }] });
    await until(() => s.billing.calls.length === 1);
    await s.cancel(id);
    return id;
  },

  async 'child-timeout'(s) {
    await s.define([
      {
        name: 'child',
        steps: [
          { id: 'ask', approval: { timeout: '4s', onTimeout: 'approve' } },
          { id: 'rest', wait: '1h' },
        ],
      },
    ]);
    return s.begin({ steps: [{ id: 'child', call: 'child', timeout: '3s', onError: 'end' }, end] });
  },

  async event(s) {
    const id = await s.begin({ steps: [{ id: 'reply', wait: { event: 'reply', timeout: '1h' } }] });
    await s.waiting(id);
    await s.signal(id, 'reply');
    return id;
  },

  async generation(s) {
    const replies = [{ status: 500 }, 'nothing', 'kind: agent\nname: made'];
    s.answer(() => replies.shift()!);
    const { id } = (await s.gql('mutation { generateAgent(description: "x", model: "small") { id } }'))
      .generateAgent;
    await until(() => replies.length === 0);
    return id;
  },

  async fire(s, { stack }) {
    await s.define([
      { steps: [end] },
      { kind: 'schedule', name: 'tick', target: 'main', every: '1h', catchUp: 'always' },
    ]);
    const { id } = (await s.gql('{ trigger(kind: schedule, name: "tick") { id } }')).trigger;
    await stack.sql(
      `UPDATE triggers SET anchor_at = anchor_at - interval '3h', due_at = due_at - interval '3h' WHERE id = $1`,
      [id],
    );
    const { workflowId } = await stack.temporal.workflow.start('fire', {
      workflowId: `fire-${id}`,
      taskQueue: stack.taskQueue,
      args: [id],
    });
    return workflowId;
  },

  async notify(s, { stack }) {
    await s.define([{ kind: 'channel', name: 'ops', type: 'email', to: 'desk@example.test' }]);
    await s.gql('mutation { testChannel(name: "ops") }');
    return (await stack.sql('SELECT id FROM notices WHERE workspace_id = $1', [s.workspaceId]))[0].id;
  },

  async handoff(s) {
    const tracker = new Tracker(s);
    await s.define([{ kind: 'agent', connection: 'mcp', limits: { staleAfter: '1h' } }]);
    const { id, run } = await tracker.create({ assignee: 'main' });
    await s.waiting(run.id);
    await tracker.claim(id);
    await tracker.complete(id, { summary: 'Done.' });
    return run.id;
  },

  async stale(s) {
    s.answer(never);
    await s.define([{ kind: 'agent', limits: { staleAfter: '2s' } }]);
    return (await new Tracker(s).create({ assignee: 'main' })).run.id;
  },

  async turn(_s, world) {
    const { s, hermes } = await withHermes(world, 'C');
    hermes.onRun = (run) => run.ask('reboot').then(run.complete);
    const step = { agent: 'main', prompt: 'Go' };
    await s.define([
      {
        name: 'flow',
        steps: [
          { ...step, id: 'plain' },
          { ...step, id: 'timed', timeout: '1h' },
        ],
      },
    ]);
    const id = await s.start({ name: 'flow' });
    for (const index of [0, 1]) await hermes.run(index).then(() => s.decideNext(id));
    return id;
  },

  async 'stop-turn'(_s, world) {
    const { s, hermes } = await withHermes(world, 'C');
    const id = await s.start();
    await (await hermes.run()).attached();
    await s.cancel(id);
    return (await world.stack.sql('SELECT id FROM runtime_turns WHERE run_id = $1', [id]))[0].id;
  },

  async ingest(s) {
    await new Library(s).fill({ 'good.md': facts(2), 'bad.md': '' });
    return `ingest-${(await s.gql('{ definition(kind: collection, name: "docs") { id } }')).definition.id}`;
  },

  async evaluate(s) {
    await s.define([{ kind: 'agent' }]);
    let judged = 0;
    s.answer((request) =>
      request.system.startsWith('You judge') && judged++ === 0 ? { status: 500 } : scholar(request),
    );
    const cases = [1, 2, 3].map((input) => ({ input, expected: 'know' }));
    return `evaluate-${await new Library(s).begin({ cases, scorers: 'judge', concurrency: 2 })}`;
  },

  async 'golden-set'(s) {
    const library = new Library(s);
    await library.fill({ 'a.md': facts(6) });
    s.answer(scholar);
    return `generateGoldenSet-${await library.generate(6, 0.004)}`;
  },

  async stretch(s) {
    const id = await s.begin({
      steps: [
        { id: 'say', prompt: 'hi' },
        { id: 'try', tool: 'billing/fail', retry: { attempts: 2, delay: '100ms' }, onError: 'pay' },
        { ...pay, timeout: '1m' },
        { id: 'slow', tool: 'billing/slow', timeout: '2s' },
        { id: 'all', each: Array.from({ length: 60 }, (_, n) => n), concurrency: 3, set: { n: 'item' } },
        end,
      ],
    });
    await s.decideNext(id, 'takeAsDone');
    return id;
  },

  async 'loose-children'(s, { stack }) {
    await s.define([{ name: 'child', steps: [ask] }]);
    const id = await s.begin({ steps: [{ id: 'all', each: [1, 2], call: 'child', timeout: '1h' }, end] });
    const approvals = await s.pending(id, 2);
    await crowdHistory(stack, id);
    await until(
      async () =>
        (await stack.sql('SELECT FROM runs WHERE parent_id = $1 AND wakes_parent', [id])).length === 2,
    );
    for (const approval of approvals) await s.decide(approval.id, 'approve');
    return id;
  },

  async 'timed-turn'(_s, world) {
    const { s, hermes } = await withHermes(world, 'C');
    hermes.onRun = (run) => run.ask('reboot').then(run.complete);
    await s.define([{ name: 'flow', steps: [{ id: 'timed', agent: 'main', prompt: 'Go', timeout: '1h' }] }]);
    const id = await s.start({ name: 'flow' });
    await s.decideNext(id);
    return id;
  },

  'step-limit': (s) => s.begin({ limits: { maxSteps: 2 }, steps: [{ ...end, goto: 'end' }] }),

  'run-timeout': (s) => s.begin({ limits: { timeout: '2s' }, steps: [ask] }),

  async 'continued-as-new'(s, { stack }) {
    const id = await s.begin({ steps: [{ id: 'all', each: [1, 2], tool: 'billing/gated' }, end] });
    const approvals = await s.pending(id, 2);
    await crowdHistory(stack, id);
    for (const approval of approvals) await s.decide(approval.id, 'approve');
    return id;
  },
};

export const sceneOptions = {
  tools: { pay: () => 'paid', gated: () => 'paid', fail, slow: never },
  toolOptions: { gated: { approval: true } },
};
