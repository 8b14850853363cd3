import { saveDraft } from '../drafts/helpers';
import { Tracker } from '../issues/tracker';
import { facts, Library, scholar } from '../library/library';
import { replay } from '../library/replaying';
import { defineEmbed, Visitor } from '../serving/visitor';
import { Bulk } from '../support/bulk';
import type { Scene } from '../support/scene';
import { until } from '../support/until';
import { never, type World } from '../support/world';
import { createHook, deliver } from '../triggers/helpers';
import type { Release } from './release';

const draft = { id: 'draft', prompt: 'Draft' };
const finish = { id: 'finish', prompt: 'Finish {{steps.draft}}' };

/** Each has a finished step, and then waits in its own way. */
async function leaveInFlight(s: Scene): Promise<Release['facts.json']['inFlight']> {
  s.answer(({ prompt }) => (prompt === 'Think' ? never() : 'the draft'));
  const middles = {
    approval: { approval: true },
    event: { wait: { event: 'paid' } },
    timer: { wait: '365d' },
    parent: { call: 'approval' },
    model: { prompt: 'Think' },
  };
  const ids: Record<string, string> = {};
  for (const [name, middle] of Object.entries(middles)) {
    ids[name] = await s.begin({ name, steps: [draft, { id: 'middle', ...middle }, finish] }, { name });
    await (name === 'model' ? until(() => s.prompts.includes('Think')) : s.waiting(ids[name]));
  }
  return ids as Release['facts.json']['inFlight'];
}

/** Uses every part of the product that stores something. Returns the queries that show it, with their arguments. */
export async function fillWorkspace(world: World) {
  const s = await world.scene({
    model: scholar,
    tools: { refund: () => 'paid' },
    toolOptions: { refund: { approval: true } },
  });
  await s.person('member');
  await s.secret('TOKEN', 'a value');
  const library = new Library(s);
  await s.define([
    { kind: 'model', name: 'embedder', provider: 'gateway', type: 'embedding', id: 'embedder' },
  ]);
  await library.fill({ 'depots.md': facts(3) }, { embeddingModel: 'embedder' });
  const agent = { kind: 'agent', knowledge: ['docs'], skills: ['manners'] };
  const manners = { kind: 'skill', name: 'manners', description: 'How to greet', body: 'Say hello.' };
  await s.define([manners, agent]);
  await saveDraft(s, [{ ...manners, body: 'Say good day.' }]);
  await s.define([
    { ...agent, instructions: 'Be brief. Überall, 日本語.' },
    { kind: 'schedule', name: 'yearly', target: 'main', cron: '@yearly', timezone: 'Europe/Paris' },
    { kind: 'budget', name: 'of-main', spendUsd: 100, per: 'month', of: ['main'] },
    { kind: 'config', name: 'shop', value: { region: 'eu' } },
    { kind: 'channel', name: 'desk', type: 'email', to: 'desk@example.test' },
  ]);
  await library.generated(await library.generate(2, 1));
  const evaluation = await library.evaluate({ cases: [{ input: 'depot number 1', expected: 'gates' }] });

  const chat = await s.chat('depot number 2');
  await s.ended(chat.id);
  const replayed = await replay(s, { last: 1 });
  const hook = await createHook(s);
  await s.ended((await deliver(hook, { alert: 'disk' })).runId);
  const { key: embedKey } = await defineEmbed(s);
  await (await Visitor.arrive(world.stack.url, embedKey)).ask('depot number 0');
  const issue = await new Tracker(s).create({ assignee: 'main' });
  await s.ended(issue.run.id);

  const steps = [
    { id: 'pay', tool: 'billing/refund', args: { order: 1001 } },
    { id: 'keep', tool: 'files/save', args: { name: 'receipt.txt', content: 'Paid' } },
    { id: 'note', prompt: 'Paid', memory: { write: 'the order' } },
    { id: 'break', set: { n: '1 / 0' } },
  ];
  const failed = await s.begin({ name: 'refund', steps }, { name: 'refund', labels: { order: '1001' } });
  await s.decideNext(failed, 'approve', { comment: 'Within policy' });
  await s.ended(failed);
  const bulk = await Bulk.preview(s, 'retry', { of: 'refund' });
  await bulk.start();
  await bulk.when(({ counts }) => counts.retriesFailed === 1);
  const inFlight = await leaveInFlight(s);

  const lists =
    'apiKeys approvals conversations definitions evaluationRuns issues members notifications replays secrets triggers';
  const reads: [string, object][] = [
    ...lists.split(' ').map((list): [string, object] => [list, {}]),
    ...[failed, chat.id, ...Object.values(inFlight)].map((id): [string, object] => ['runLog', { id }]),
    ['runs', { nested: true }],
    ['runs', { labels: { order: '1001' }, search: '1001' }],
    ['auditLog', { until: new Date().toISOString() }],
    ['definitionVersions', { name: 'main' }],
    ['definitionVersions', { kind: 'skill', name: 'manners' }],
    ['deliveries', { name: 'hook' }],
    ['documentPassages', { collection: 'docs', name: 'depots.md' }],
    ['searchCollection', { collection: 'docs', query: 'depot number 1' }],
    ['goldenItems', { collection: 'docs' }],
    ['evaluationCases', { id: evaluation.id }],
    ['replayedRuns', { id: replayed.id }],
    ['embedConversations', { name: 'help' }],
    ['issueActivity', { id: issue.id }],
    ['memory', { name: 'refund' }],
    ['bulkOperation', { id: bulk.id }],
  ];
  return {
    s,
    reads,
    facts: { workspaceId: s.workspaceId, hookPath: new URL(hook).pathname, embedKey, inFlight },
  };
}
