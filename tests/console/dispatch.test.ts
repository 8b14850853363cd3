import { withHermes } from '../engines/helpers';
import { Tracker } from '../issues/tracker';
import { Hermes, HERMES_KEY } from '../support/hermes-server';
import { until } from '../support/until';
import { useWorld } from '../support/world';
import { confirm, dialog, fill, goTo, item, link, row, say, stored, tabsOf } from './actions';
import { button, expectAccessible, group, see, useBrowser } from './browser';

const world = useWorld({ console: true });
const tabIn = tabsOf(world, useBrowser());

it('connects a runtime, assigns its agent an issue, and approves its command in the Live tab', async () => {
  const hermes = new Hermes('C');
  hermes.onRun = (run) =>
    run.ask('systemctl restart billing').then(() => run.complete('Restarted, and **invoices** flow.'));
  const [s, api] = await Promise.all([world.scene(), world.api(hermes.handle)]);
  await s.secret('HERMES', HERMES_KEY);
  await s.define([{ kind: 'agent', name: 'victor' }]);
  const page = await tabIn(s);
  const choose = async (label: string, name: string) => {
    await page.getByRole('combobox', { name: label }).click();
    await page.getByRole('option', { name, exact: true }).click();
  };

  await page.goto('/settings/runtimes?add=gateway');
  await fill(dialog(page), { Address: api.url });
  await choose('API key', 'HERMES');
  await confirm(page, 'Save');
  await button(page, 'Test').click();
  await see(page, 'Hermes, serving hermes-agent');
  await expectAccessible(page);

  await page.goto('/agents/victor/edit?step=model');
  await page.getByLabel('Integration').selectOption('runtime');
  await page.getByLabel('Runtime', { exact: true }).selectOption('gateway');
  expect(await page.getByLabel('Engine').inputValue()).toBe('runs');
  await expectAccessible(page);
  await button(page, 'Publish').click();
  await until(async () => (await stored(s, 'victor')).document.runtime === 'gateway');

  await page.goto('/issues');
  await button(page, 'New issue').click();
  await fill(dialog(page), {
    Title: 'Invoices are stuck',
    Description: 'Since **09:00**. <script>alert(1)</script>',
  });
  await button(page, 'Create').click();
  await see(page, 'filed this');
  await choose('Assignee', 'victor');
  await see(page, 'assigned it to victor');
  await see(page, 'systemctl restart billing');
  await expectAccessible(page);

  await goTo(page, 'Mission Control');
  const card = page.getByRole('article', { name: 'Run of victor' });
  await see(card, 'needs permission to run a command');
  await see(card, '#1 Invoices are stuck');
  await expectAccessible(page);
  await button(card, 'Approve').click();
  await see(page, 'Nothing is running');
  expect(hermes.runs.map(({ answers }) => answers)).toEqual([['once']]);

  await page.getByText('History', { exact: true }).click();
  await see(row(page, 'victor'), '70 in, 30 out');
  await expectAccessible(page);
  await link(page, '#1 Invoices are stuck').click();
  await see(group(page, 'Summary by victor'), 'Restarted, and invoices flow.');
  await fill(page, { 'Your comment': 'Thanks' });
  await button(page, 'Comment').click();
  await see(group(page, 'Comment by operator'), 'Thanks');
  await goTo(page, 'Issues');
  await page.getByText('Closed', { exact: true }).click();
  await see(row(page, 'Invoices are stuck'), 'Done');
  await expectAccessible(page);
});

it("declines a runtime's command in a chat, which stops its run", async () => {
  const { s, hermes } = await withHermes(world, 'C');
  hermes.onRun = (run) => run.ask('rm -r invoices');
  const page = await tabIn(s);
  await page.goto('/chat');
  await link(page, /^main/).click();
  await say(page, 'Tidy up');
  await see(page, 'rm -r invoices');
  await button(page, 'Decline').click();
  await button(page, 'Decline').click();
  await see(page, 'Rejected by operator');
  await until(() => hermes.runs[0]!.stops > 0);
  await page.locator('[aria-busy=true]').first().waitFor({ state: 'detached' });
  expect(await page.getByText('Rejected by operator').count()).toBe(1);
  expect(hermes.runs[0]!.answers).toEqual([]);
});

it('chats beside a page, which goes with a message until its chip is removed', async () => {
  const s = await world.scene({
    model: ({ prompt }) =>
      prompt.includes('Fix the invoice') ? 'It is about an invoice.' : 'I see no page.',
  });
  await s.define([{ kind: 'agent' }]);
  const { id } = await new Tracker(s).create();
  const page = await tabIn(s);
  await page.goto(`/issues/${id}`);
  await button(page, 'Chat beside the page').click();
  await page.getByPlaceholder('Choose an agent').click();
  await page.getByRole('option', { name: 'main' }).click();
  await see(group(page, 'Goes with your message'), 'Issue #1: Fix the invoice');
  await say(page, 'What is this?');
  await see(page, 'It is about an invoice.');
  await expectAccessible(page);
  await page.reload();
  await button(page, 'Leave this page out').click();
  await say(page, 'And now?');
  await see(page, 'I see no page.');

  s.answer(() => 'kind: agent\nname: reader\ninstructions: Read the issue.');
  await button(page, 'More for this chat').click();
  await item(page, 'Save as agent').click();
  await confirm(page, 'Create agent');
  await see(group(page, 'Instructions'), 'Read the issue.');
});

it('says when no worker is polling, and stops a run in place', async () => {
  const s = await world.scene();
  await world.stack.workers[0]!.kill('SIGTERM');
  const id = await s.begin({ steps: [{ id: 'rest', wait: '1h' }] });
  const page = await tabIn(s);
  await page.goto('/mission-control');
  await see(page, 'No worker is polling');
  await button(page, 'Stop').click();
  await dialog(page).getByRole('button', { name: /^Stop/ }).click();
  await see(page, 'Nothing is running');
  expect(await s.status(id)).toBe('cancelled');
});
