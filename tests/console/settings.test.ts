import { startModelServer } from '../support/model-server';
import { PASSWORD, signIn } from '../support/people';
import { until } from '../support/until';
import { useWorld } from '../support/world';
import { act, confirm, dialog, fill, goTo, item, link, row, stored, tabsOf } from './actions';
import { button, expectAccessible, group, see, useBrowser } from './browser';
import { budgetTests } from './budgets';
import { groupTests } from './groups';
import { leavingTests } from './leaving';

const world = useWorld({ console: true });
const tabIn = tabsOf(world, useBrowser());

const steps = [{ id: 'one', set: { n: '1' } }];

it('gives a server a secret, marks its tool, and the next call carries the one and obeys the other', async () => {
  const s = await world.scene({
    tools: { pay: () => 'paid', look: { handler: () => 'seen', readOnly: true } },
  });
  const page = await tabIn(s);
  await page.goto('/settings/secrets?add=TOKEN');
  await fill(dialog(page), { Value: 'hush-hush\n', Hosts: 'http://127.0.0.1/' });
  await button(dialog(page), 'Save').click();
  await see(dialog(page), 'no scheme or path');
  await fill(dialog(page), { Hosts: '127.0.0.1' });
  await confirm(page, 'Save');
  await button(page, 'New secret').click();
  await fill(dialog(page), { Name: 'TOKEN', Value: 'another' });
  await button(dialog(page), 'Save').click();
  await see(dialog(page), 'A secret has this name');
  await expectAccessible(page);
  await confirm(page, 'Cancel');
  expect(await page.content()).not.toContain('hush-hush');

  await goTo(page, 'MCP servers');
  await see(page.getByRole('table', { name: 'Built-in tools' }), 'files/save');
  await expectAccessible(page);
  await page.getByRole('link', { name: 'billing' }).click();
  await see(page, 'The pay tool');
  await act(page, 'billing', 'Edit');
  await button(dialog(page), 'Add a header').click();
  await fill(dialog(page), { 'Name of header 1': 'Authorization', 'Text of header 1': 'Bearer' });
  await dialog(page).getByPlaceholder('No secret').click();
  await page.getByRole('option', { name: 'TOKEN' }).click();
  await expectAccessible(page);
  await confirm(page, 'Save');
  // The page discovers the new version's tools once it has loaded it.
  await until(async () => (await s.gql('{ toolSources { discovered } }')).toolSources[0].discovered);

  expect(await page.getByLabel('look is repeatable').isChecked()).toBe(true);
  await page.getByLabel('pay asks first').press('Space');
  await goTo(page, 'Runs');
  await see(dialog(page), 'Leave without saving?');
  await confirm(page, 'Keep editing');
  await button(page, 'Save changes').click();
  await button(page, 'Save changes').waitFor({ state: 'detached' });
  await see(page, 'Connected');
  await expectAccessible(page);

  const id = await s.begin({ steps: [{ id: 'pay', tool: 'billing/pay' }] });
  await s.decideNext(id);
  await s.ended(id);
  expect(s.billing.callsOf('pay').map(({ headers }) => headers.authorization)).toEqual(['Bearer hush-hush']);
});

it('connects a provider and a model where one is first needed, and shows how the model answered', async () => {
  const s = await world.scene();
  const server = await startModelServer(({ prompt }) =>
    prompt === 'Hello' ? { reasoning: 'They greet me.', text: 'Good', finishReason: 'length' } : 'ok',
  );
  server.listed.push({ id: 'lab/chat-1' }, { id: 'lab/embed-1' });
  try {
    await s.define([{ kind: 'agent', model: undefined }]);
    await s.gql('mutation { deleteDefinition(kind: model, name: "small") }');
    await s.secret('LAB_KEY', 'of someone else');
    const page = await tabIn(s);
    await page.goto('/chat/main');
    await fill(page, { Message: 'Hello' });
    await button(page, 'Connect a model').click();
    await confirm(page, 'Cancel');

    const models = await tabIn(s);
    await models.goto('/settings/models');
    await button(models, 'Add a provider').click();
    await button(dialog(models), 'Save').click();
    await see(dialog(models), 'Paste the key.');
    await expectAccessible(models);
    await dialog(models).getByLabel('Service').selectOption('Another provider');
    await fill(dialog(models), { Name: 'gateway', Address: server.url, 'API key': ' sk-lab ' });
    await button(dialog(models), 'Save').click();
    await see(dialog(models), 'comes from the settings');
    await fill(dialog(models), { Name: 'lab' });
    await button(dialog(models), 'Save').click();
    await dialog(models).getByLabel('Model id').first().click();
    await models.getByRole('option', { name: 'lab/chat-1' }).click();
    await dialog(models).getByText('Limits, parameters and fallbacks').click();
    await fill(dialog(models), { Temperature: '0,5' });
    await expectAccessible(models);
    await confirm(models, 'Save');
    await see(models.getByRole('article', { name: 'chat-1' }), 'Default');
    const { secrets } = await s.gql('{ secrets { nodes { name hosts } } }');
    expect(secrets.nodes).toEqual([
      { name: 'LAB_KEY_2', hosts: ['127.0.0.1'] },
      { name: 'LAB_KEY', hosts: [] },
    ]);
    await button(models, 'Test').click();
    await see(models, 'Streaming worked.');
    await see(models, 'Tool calls did not work.');
    await expectAccessible(models);

    await button(page, 'Send').click();
    await see(group(page, 'Reply'), 'Cut short');
    await see(group(page, 'Reply'), 'Good');
    await expectAccessible(page);
    expect(server.requests.at(-1)).toMatchObject({
      headers: { authorization: 'Bearer sk-lab' },
      body: { model: 'lab/chat-1', temperature: 0.5 },
    });
    await link(page, 'Open the run').click();
    await see(page, 'Sent to chat-1 at lab.');
    expect(await page.getByText('They greet me.').isVisible()).toBe(false);
    await page.getByText('Reasoning', { exact: true }).click();
    await see(page, 'They greet me.');
    await expectAccessible(page);
  } finally {
    await server.close();
  }
});

it('tests and prices a model, keeps a newer edit, and plots what runs cost', async () => {
  const s = await world.scene({ modelFields: { price: undefined }, model: () => ({ status: 401 }) });
  const page = await tabIn(s);
  await page.goto('/settings/models');
  await see(page, 'price unknown');
  await button(page, 'Test').click();
  await see(page, 'The test failed');
  s.answer(() => 'ok');
  await button(page, 'Test').click();
  await see(page, 'It answered in');
  await expectAccessible(page);
  await s.run({ kind: 'agent' }, { input: 'Hello' });

  await act(page, 'small', 'Edit');
  await fill(dialog(page), { 'Input price': '0.50' });
  await button(dialog(page), 'Save').click();
  await see(dialog(page), 'Give both prices');
  await expectAccessible(page);
  await fill(dialog(page), { 'Output price': '1.5' });
  await s.define([{ ...(await stored(s, 'small', 'model')).document, toolCalling: false }]);
  await button(dialog(page), 'Save').click();
  await see(dialog(page), 'is now at version 2, not 1');
  await confirm(page, 'Cancel');
  await see(page, 'No tools');
  await act(page, 'small', 'Edit');
  await fill(dialog(page), { 'Input price': '0.50', 'Output price': '1.5' });
  await confirm(page, 'Save');
  await see(page, '$0.50 in, $1.50 out');
  expect((await stored(s, 'small', 'model')).document.toolCalling).toBe(false);

  await s.ended(await s.start({ input: 'Again' }));
  await s.define([{ name: 'broken', steps: [{ ...steps[0], stop: { if: 'true', status: 'failed' } }] }]);
  await s.ended(await s.start({ name: 'broken' }));
  await goTo(page, 'Usage');
  await page.getByRole('img', { name: 'Runs by day: 3 runs, 1 failed' }).waitFor();
  await see(row(page, 'main'), /^\$0\.\d+ \+ unknown$/);
  await expectAccessible(page);
  await page.getByText('Table', { exact: true }).click();
  const days = page.getByRole('table', { name: 'By day' });
  await see(days, 'unknown');
  expect(await days.getByRole('row').count()).toBe(31);
});

it('manages people, keys, an account and the workspace, and the audit log finds it again', async () => {
  const s = await world.scene();
  const [owner, other] = [await s.person('owner'), await s.person('member')];
  const page = await tabIn(s, owner);
  await page.goto('/settings/members');
  await act(page, other.name, 'Change role');
  await dialog(page).getByLabel('Builder').check();
  await confirm(page, 'Save');
  await see(row(page, other.email), 'Builder');
  await expectAccessible(page);
  await act(page, other.name, 'Remove');
  await confirm(page, 'Remove');
  await row(page, other.email).waitFor({ state: 'detached' });

  await button(page, 'Invite').click();
  await fill(dialog(page), { Email: 'approver@example.test' });
  await button(dialog(page), 'Create link').click();
  const token = new URL(await page.getByLabel('Invitation link').inputValue()).hash.slice(1);
  const invited = () => s.gql('query ($token: String!) { invitation(token: $token) { role } }', { token });
  expect(await invited()).toEqual({ invitation: { role: 'member' } });
  await confirm(page, 'Done');
  await button(page, 'Revoke approver@example.test').click();
  await confirm(page, 'Revoke');
  await expect(invited()).rejects.toMatchObject({ code: 'NOT_FOUND' });

  await goTo(page, 'API keys');
  await button(page, 'New key').click();
  await fill(dialog(page), { Label: 'deploy' });
  await button(dialog(page), 'Create key').click();
  const key = await dialog(page).getByRole('textbox', { name: 'API key' }).inputValue();
  const useKey = () => s.gql('{ inboxCount }', {}, { key });
  expect(await useKey()).toEqual({ inboxCount: 0 });
  await expectAccessible(page);
  await confirm(page, 'Done');
  await button(page, 'Revoke deploy').click();
  expect(await page.content()).not.toContain(key);
  await confirm(page, 'Revoke');
  await expect(useKey()).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });

  await button(page, `Account: ${owner.name}`).click();
  await item(page, 'Profile and password').click();
  await see(page, 'Current password');
  await fill(page, { Name: 'lead' });
  await button(page, 'Save name').click();
  await button(page, 'Account: lead').waitFor();
  await fill(page, {
    'Current password': PASSWORD,
    'New password': 'a newer password',
    'Type it again': 'a newer password',
  });
  await button(page, 'Change password').click();
  await see(page, 'Your password is changed');
  await signIn(world.stack, owner.email, 'a newer password');
  await expectAccessible(page);

  await goTo(page, 'Audit log');
  await page.getByRole('combobox', { name: 'Action' }).fill('revoked');
  await page.getByRole('option', { name: 'API key revoked' }).click();
  await page.waitForURL('/settings/audit?action=apiKey.revoked');
  await page.reload();
  await row(page, 'deploy').waitFor();
  expect(await page.getByRole('row').count()).toBe(2);
  await expectAccessible(page);
  await fill(page, { To: '2020-01-01' });
  await see(page, 'No entry matches');

  await goTo(page, 'Workspace');
  await fill(page, { 'Workspace name': 'Finance' });
  await button(page, 'Rename').click();
  await button(page, 'Workspace: Finance').waitFor();
  await expectAccessible(page);
  await button(page, 'Delete workspace').click();
  await fill(dialog(page), { 'Type its name to confirm': 'Finance' });
  await button(dialog(page), 'Delete for good').click();
  await see(page, 'You are in no workspace');
});

leavingTests(world, tabIn);
groupTests(world, tabIn);
budgetTests(world, tabIn);
