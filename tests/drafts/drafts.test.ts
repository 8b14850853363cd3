import { stringify } from 'yaml';
import { cliFor, folderWith } from '../cli/helpers';
import { build } from '../support/build';
import { until } from '../support/until';
import { useWorld } from '../support/world';
import { notifications } from '../triggers/helpers';
import {
  askToPublish,
  calling,
  publish,
  refused,
  said,
  saveDraft,
  saying,
  startWith,
  stateOf,
} from './helpers';

const world = useWorld();
const it = test.concurrent;
beforeAll(() => build('cli'));

it('a draft reaches only the builders who ask for it', async () => {
  const s = await world.scene({});
  const [builder, member] = [await s.person('builder'), await s.person('member')];
  await s.define([saying('one', { title: 'One' })]);
  const edit = saying('two', { title: 'Two', runnableBy: ['owner'], visibility: 'private' });
  expect((await saveDraft(s, [edit])).items).toMatchObject([{ version: 2, draft: true, trusted: true }]);
  expect((await saveDraft(s, [edit])).items).toMatchObject([{ version: 2, action: 'unchanged' }]);

  expect(await stateOf(s, 'main', member)).toMatchObject({ title: 'One', version: 1, draft: null });
  expect(await stateOf(s, 'main', builder)).toMatchObject({ liveVersion: 1, draft: { version: 2 } });
  expect((await s.ended(await s.start({}, { key: member.key }))).output).toEqual({ text: 'one' });
  expect((await s.gql('{ exportDefinition(name: "main") { yaml } }')).exportDefinition.yaml).not.toMatch(
    /two/i,
  );

  const tried = await startWith(s, 'draft: true, idempotencyKey: "k"', builder);
  expect(await s.ended(tried)).toMatchObject({ version: 2, output: { text: 'two' } });
  expect((await s.gql(`{ run(id: "${tried}") { ofDraft } }`)).run.ofDraft).toBe(true);
  await refused(s.read(tried, { key: member.key }), 'NOT_FOUND');
  await s.define([{ name: 'pry', steps: [{ id: 'list', tool: 'forge/list_runs', args: { of: 'main' } }] }]);
  const listed = await s.ended(await s.start({ name: 'pry' }));
  expect(JSON.stringify(listed.output)).toContain('succeeded');
  expect(JSON.stringify(listed.output)).not.toContain(tried);
  await refused(startWith(s, 'idempotencyKey: "k"', builder), 'CONFLICT');
  await refused(startWith(s, 'draft: true', member), 'FORBIDDEN');
  await refused(startWith(s, 'version: 2', member), 'NOT_FOUND');
  await refused(
    s.gql('{ definitionVersion(name: "main", version: 2) { id } }', {}, { key: member.key }),
    'NOT_FOUND',
  );
  await refused(
    s.gql('mutation { trustDefinition(name: "main", version: 2) { id } }'),
    'BAD_INPUT',
    'is a draft',
  );
});

it('what is only a draft holds its name, and only drafts and evaluations can use it', async () => {
  const s = await world.scene({});
  const member = await s.person('member');
  const checks = {
    kind: 'evaluation',
    name: 'checks',
    target: 'main',
    cases: [{ input: 'x', expected: 'inner' }],
  };
  await saveDraft(s, [calling('helper'), saying('inner', { name: 'helper' }), checks]);
  expect(await said(s, true)).toBe('inner');
  await refused(s.start(), 'NOT_FOUND', 'is only a draft');
  await refused(s.start({}, { key: member.key }), 'NOT_FOUND', 'There is no agent or workflow named "main".');
  await refused(s.chat('Hello'), 'NOT_FOUND');
  expect((await s.gql('{ definitions(kinds: [workflow]) { nodes { name } } }')).definitions.nodes).toEqual(
    [],
  );

  const headers = { authorization: `Bearer ${s.key}`, 'content-type': 'application/json' };
  const body = JSON.stringify({ model: 'main', messages: [{ role: 'user', content: 'Hi' }] });
  expect(await (await fetch(`${world.stack.url}/v1/models`, { headers })).text()).not.toContain('"main"');
  const completion = await fetch(`${world.stack.url}/v1/chat/completions`, { method: 'POST', headers, body });
  expect(completion.status).toBe(404);
  await refused(s.gql('mutation { createIssue(title: "Do it", assignee: "main") { id } }'), 'NOT_FOUND');
  const embed = { kind: 'embed', name: 'site', target: 'main', sites: ['https://shop.example'] };
  await refused(s.define([embed]), 'INVALID_DEFINITION', 'workflow/main is only a draft');

  const schedule = { kind: 'schedule', name: 'daily', target: 'main', cron: '0 3 1 1 *' };
  await refused(s.define([schedule]), 'INVALID_DEFINITION', 'workflow/main is only a draft');
  await refused(s.define([calling('helper', { name: 'other' })]), 'INVALID_DEFINITION', 'only a draft');
  await refused(saveDraft(s, [schedule]), 'INVALID_DEFINITION', 'would change at once');
  const { startEvaluation } = await s.gql(
    'mutation { startEvaluation(name: "checks", draft: true) { ofDraft version } }',
  );
  expect(startEvaluation).toEqual({ ofDraft: true, version: 1 });

  const asMember = (query: string) => s.gql(query, {}, { key: member.key });
  const listed = async () =>
    (await asMember('{ definitions(kinds: [evaluation]) { nodes { name } } }')).definitions.nodes;
  expect(await listed()).toEqual([]);
  await refused(asMember('{ definition(kind: evaluation, name: "checks") { yaml } }'), 'NOT_FOUND');
  await s.define([saying('live', { name: 'live' }), { ...checks, target: 'live' }]);
  expect(await listed()).toEqual([{ name: 'checks' }]);
  expect(
    await asMember('{ history: definitionVersions(kind: evaluation, name: "checks") { nodes { version } } }'),
  ).toEqual({ history: { nodes: [{ version: 2 }] } });

  await s.define([
    calling('helper', { model: undefined }),
    saying('inner', { name: 'helper', model: undefined }),
  ]);
  expect(await stateOf(s)).toMatchObject({ version: 1, draft: null });
  expect(await said(s)).toBe('inner');
  await refused(startWith(s, 'draft: true'), 'NOT_FOUND', 'has no draft');
});

it("tries a config's draft through what reads it", async () => {
  const s = await world.scene({});
  const word = (value: string) => ({ kind: 'config', name: 'word', value });
  await s.define([word('live'), saying('', { steps: [{ id: 'say', set: { text: 'config.word' } }] })]);
  await saveDraft(s, [word('drafted')]);
  expect(await Promise.all([said(s), said(s, true)])).toEqual(['live', 'drafted']);
  const review = '{ publishReview(name: "main", chosen: []) { items { definition { name } included } } }';
  expect((await s.gql(review)).publishReview.items).toEqual([
    { definition: { name: 'main' }, included: true },
    { definition: { name: 'word' }, included: false },
  ]);
});

it('publishes the very versions that were reviewed, together with what they need', async () => {
  const s = await world.scene({});
  const builder = await s.person('builder');
  await s.define([saying('one')]);
  await saveDraft(s, [calling('helper'), saying('two', { name: 'helper' })], builder);
  await saveDraft(s, [saying('three')], builder);
  await refused(publish(s, { main: 2, helper: 1 }, builder), 'FORBIDDEN', 'until an admin publishes');
  await refused(publish(s, { main: 2 }), 'INVALID_DEFINITION', 'workflow/helper is only a draft');

  const twice = await Promise.all([publish(s, { main: 2, helper: 1 }), publish(s, { main: 2, helper: 1 })]);
  expect(twice[0]).toEqual(twice[1]);
  expect(await stateOf(s)).toMatchObject({ trustedVersion: 2, draft: { version: 3, baseVersion: 2 } });
  expect(await s.ended(await s.start())).toMatchObject({
    version: 2,
    trusted: true,
    output: { text: 'two' },
  });

  await refused(s.gql('mutation { discardDraft(name: "main", version: 2) }'), 'CONFLICT');
  await s.gql('mutation { discardDraft(name: "main", version: 3) }');
  await refused(publish(s, { main: 3 }), 'CONFLICT', 'no longer open');
  expect(
    (await s.gql('{ definitionVersion(name: "main", version: 3) { yaml } }')).definitionVersion.yaml,
  ).toContain('three');
});

it('keeps a draft that a plain apply overtakes, and lets it undo nothing unasked', async () => {
  const s = await world.scene({});
  const colleague = await s.person('builder');
  const version = (text: string, title: string) => saying(text, { title, model: 'small' });
  await s.define([version('one', 'Old')]);
  await saveDraft(s, [version('drafted', 'Old')]);
  const base = [{ kind: 'workflow', name: 'main', version: 1 }];
  await refused(saveDraft(s, [version('other', 'Old')], colleague, base), 'CONFLICT', 'now at version 2');
  expect((await saveDraft(s, [version('one', 'Old')], colleague)).problems).toMatchObject([
    { message: expect.stringContaining('is left as it is') },
  ]);

  await s.define([version('hotfix', 'New')]);
  await saveDraft(s, [version('drafted again', 'Old')]);
  await refused(publish(s, { main: 4 }), 'CONFLICT', 'Version 3 of workflow/main was published after');
  await refused(
    s.gql('mutation { updateDraft(name: "main") { id } }'),
    'CONFLICT',
    'both change steps.say.set',
  );
  await s.gql('mutation { updateDraft(name: "main", keep: draft) { id } }');
  await refused(publish(s, { main: 4 }), 'CONFLICT');
  await publish(s, { main: 5 });
  expect(await stateOf(s)).toMatchObject({
    liveVersion: 5,
    draft: null,
    document: version('drafted again', 'New'),
  });
});

it('asks an admin through the Inbox, whose approval publishes and trusts that version', async () => {
  const s = await world.scene({});
  const [builder, member] = [await s.person('builder'), await s.person('member')];
  await s.define([saying('one')]);
  await saveDraft(s, [saying('two')], builder);
  const first = await askToPublish(s, { main: 2 }, builder);
  expect(await askToPublish(s, { main: 2 }, builder)).toBe(first);
  const [replaced] = await s.pending(first);
  await saveDraft(s, [saying('three')], builder);
  const second = await askToPublish(s, { main: 3 }, builder);
  expect(await s.approval(replaced.id)).toMatchObject({
    status: 'withdrawn',
    comment: 'A newer request has taken its place.',
  });

  const [{ id, message }] = await s.pending(second);
  expect(message).toBe(
    `${builder.name} asks to publish and trust workflow/main (version 3).\n\nPlease {{look}}`,
  );
  await saveDraft(s, [saying('sneaked in')], builder);
  const { approval, inboxCount } = await s.gql(`{ inboxCount approval(id: "${id}") { publishes { diff } } }`);
  expect([inboxCount, approval.publishes]).toEqual([
    1,
    [{ diff: expect.stringMatching(/-.*one.*\n\+.*three/) }],
  ]);
  await refused(s.decide(id, 'approve', {}, { key: builder.key }), 'FORBIDDEN');
  await refused(s.approval(id, { key: member.key }), 'NOT_FOUND');
  await s.decide(id, 'approve');
  expect(await stateOf(s)).toMatchObject({ version: 3, trustedVersion: 3, draft: { version: 4 } });
  expect(await s.ended(second)).toMatchObject({ status: 'succeeded' });

  // Whoever it is passed to publishes as themselves, so only an admin can.
  const [passed] = await s.pending(await askToPublish(s, { main: 4 }, builder));
  await s.gql(`mutation { reassignApproval(id: "${passed.id}", to: ["${builder.email}"]) { id } }`);
  await refused(s.decide(passed.id, 'approve', {}, { key: builder.key }), 'FORBIDDEN', 'Only an admin');
  await s.define([saying('hotfix')]);
  expect(await s.approval(passed.id)).toMatchObject({
    status: 'withdrawn',
    comment: expect.stringContaining('Update the draft'),
  });
});

it("retries a draft's run on that draft, or on the newest, or on what was published from it", async () => {
  const s = await world.scene({});
  const member = await s.person('member');
  const failing = (text: string) => saying('', { steps: [{ id: 'say', set: { text: `input.${text}` } }] });
  await s.define([saying('live')]);
  await saveDraft(s, [failing('absent')]);
  const { id } = await s.ended(await startWith(s, 'draft: true, input: { present: "mended" }'));
  await saveDraft(s, [failing('present')]);
  await refused(s.retry(id, {}, { key: member.key }), 'NOT_FOUND');
  const retried = async (of: string, fields: object) => {
    const run = await s.ended(await s.retry(of, fields));
    return { ...run, ...(await s.gql(`{ run(id: "${run.id}") { ofDraft } }`)).run };
  };
  const same = await retried(id, {});
  expect(same).toMatchObject({ status: 'failed', version: 2, ofDraft: true });
  const newest = await retried(same.id, { currentVersion: true });
  expect(newest).toMatchObject({ version: 3, ofDraft: true, output: { text: 'mended' } });
  await publish(s, { main: 3 });
  expect(await retried(newest.id, { currentVersion: true, from: 'say' })).toMatchObject({
    version: 3,
    ofDraft: false,
  });
});

it('withdraws a request when its plugin is deleted', async () => {
  const s = await world.scene({});
  const builder = await s.person('builder');
  await s.define([{ kind: 'plugin', name: 'desk' }, saying('one', { plugin: 'desk' })]);
  await saveDraft(s, [saying('two', { plugin: 'desk' })], builder);
  const [{ id }] = await s.pending(await askToPublish(s, { main: 2 }, builder));
  await s.gql('mutation { deletePlugin(name: "desk") }');
  expect(await s.approval(id)).toMatchObject({
    status: 'withdrawn',
    comment: 'workflow/main has been deleted.',
  });
});

it("keeps a builder's draft from the command line, and tells them when an admin publishes it", async () => {
  const s = await world.scene({});
  const [builder, admin] = [await s.person('builder'), await s.person('admin')];
  const [forge, asAdmin] = [cliFor(world.stack, builder.key), cliFor(world.stack, admin.key)];
  await s.define([saying('one'), saying('inner', { name: 'helper' })]);
  await saveDraft(s, [saying('two')], builder);
  await s.define([saying('hotfix')]);
  expect((await forge(['drafts', 'list'])).stdout).toMatch(/main +v2 +v3 .*outdated by v3/);
  expect((await forge(['drafts', 'update', 'main'])).stderr).toContain('Pass --keep draft');
  await forge.json(['drafts', 'update', 'main', '--keep', 'draft']);
  expect((await forge(['drafts', 'get', 'main'])).stdout).toContain('two');
  expect((await forge(['publish', 'main', '--dry-run'])).stdout).toMatch(
    /-.*hotfix[^]*\+.*two[^]*v4 would be published[^]*use --ask/,
  );

  const { runId } = await forge.json(['publish', 'main', '--ask', '--note', 'Please']);
  const [{ id }] = await s.pending(runId);
  await publish(s, { main: 4 }, admin);
  expect(await s.approval(id)).toMatchObject({ status: 'approved', decidedBy: { name: admin.name } });
  const told = await until(async () => (await notifications(s, { key: builder.key }))[0]);
  expect(told.title).toBe('Your request to publish workflow/main (version 4) was approved');

  await saveDraft(s, [calling('helper')], builder);
  await s.gql('mutation { deleteDefinition(name: "helper") }');
  expect(await forge(['publish', 'main', '--dry-run'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('It cannot be published'),
  });
  expect(await forge.json(['drafts', 'discard', 'main'])).toEqual({ discarded: true });
  await s.define([saying('unseen')], builder.key);
  expect((await asAdmin(['publish', 'main'])).stderr).toContain('has no draft');
  expect(await stateOf(s)).toMatchObject({ version: 6, trustedVersion: 4 });
});

it("has an admin name each version that is someone else's work before it is trusted", async () => {
  const s = await world.scene({});
  const builder = await s.person('builder');
  const forge = cliFor(world.stack, s.key);
  const refusal = async (...args: string[]) =>
    (await forge(['publish', ...args, '--json'])).json.error?.message;
  await s.define([saying('one')]);
  await saveDraft(s, [calling('helper'), saying('seen', { name: 'helper' })], builder);
  expect(await refusal('main')).toContain(`workflow/main v2 was saved by ${builder.name}`);
  expect(await refusal('main', '--version', '2')).toContain('workflow/helper v1 was saved by');
  const { stdout } = await forge(['publish', 'main', '--dry-run']);
  expect(stdout).toContain('forge publish workflow/main@2 workflow/helper@1');

  await saveDraft(s, [saying('unseen', { name: 'helper' })], builder);
  await forge.json(['publish', 'workflow/main@2', 'workflow/helper@1']);
  expect(await stateOf(s, 'helper')).toMatchObject({ trustedVersion: 1, draft: { version: 2 } });
  await saveDraft(s, [saying('unseen', { name: 'helper', title: 'Helper' })]);
  expect(await refusal('helper')).toContain('v3 builds on work that nobody has trusted');
  expect(await said(s)).toBe('seen');

  await s.define([saying('applied')], builder.key);
  const declined = await forge.terminal(['trust', 'main'], 'Trust it?', 'n');
  expect([declined.screen, await stateOf(s)]).toMatchObject([
    expect.stringMatching(/applied[^]*v3 was saved by/),
    { trustedVersion: 2 },
  ]);
  await forge.terminal(['trust', 'main'], 'Trust it?', 'y');
  expect(await said(s)).toBe('applied');
});

it('drafts, runs, publishes and rolls back from the command line', async () => {
  const s = await world.scene({});
  const builder = await s.person('builder');
  const forge = cliFor(world.stack, s.key);
  await s.define([saying('one')]);
  await s.define([saying('two')]);
  const folder = folderWith({ 'main.yaml': stringify(saying('three')) });
  expect((await forge(['apply', '--draft', folder])).stdout).toContain('v2 → v3  draft');
  expect(await forge.json(['run', 'main', '--draft', '--wait'])).toMatchObject({
    ofDraft: true,
    output: { text: 'three' },
  });
  expect((await forge(['publish', 'workflow/main'])).stdout).toBe(
    'workflow/main v3 is published, and trusted.\n',
  );

  const back = (args = '', key = s.key) =>
    s.gql(`mutation { rollBack(name: "main" ${args}) { restored } }`, {}, { key });
  await refused(back('', builder.key), 'FORBIDDEN', 'only an admin');
  expect(await forge.json(['rollback', 'workflow/main'])).toMatchObject({
    restored: 2,
    items: [{ version: 4, trusted: true }],
  });
  await refused(back('from: 3'), 'CONFLICT');
  expect(await back()).toEqual({ rollBack: { restored: 1 } });
  await refused(back(), 'BAD_INPUT', 'no earlier trusted version');
  expect(await said(s)).toBe('one');
});
