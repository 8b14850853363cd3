import { readFile } from 'node:fs/promises';
import type { Page } from 'playwright-core';
import { until } from '../support/until';
import { useWorld } from '../support/world';
import { confirm, dialog, fill, goTo, link, row, tabsOf } from './actions';
import { button, expectAccessible, see, useBrowser } from './browser';
import { field, save } from './editing';

const world = useWorld({ console: true });
const tabIn = tabsOf(world, useBrowser());

/** The cells whose text is cut off, or runs out of the screen. */
const cutCells = (page: Page) =>
  page
    .locator('td:visible')
    .evaluateAll((cells: any[]) =>
      cells
        .filter((cell) => cell.scrollWidth > cell.clientWidth || cell.getBoundingClientRect().right > 375)
        .map((cell) => cell.innerText),
    );

it('puts the most urgent first in the Inbox and in Mission Control, across pages and with a total', async () => {
  const s = await world.scene();
  const asking = (name: string, timeout?: string) => ({
    name,
    steps: [{ id: 'ask', approval: { message: name, timeout } }],
  });
  await s.define([
    { name: 'rests', steps: [{ id: 'rest', wait: '1h' }] },
    asking('later', '3h'),
    asking('soon', '1h'),
    asking('older'),
    asking('newer'),
  ]);
  await s.start({ name: 'rests' });
  for (const name of ['older', 'later', 'soon', 'newer']) await s.pending(await s.start({ name }));
  const paged = async (list: string, field: string) => {
    const names = [];
    for (let after = null, more = true; more;) {
      const { page }: any = await s.gql(
        `query ($after: String) { page: ${list}(urgentFirst: true, first: 1, after: $after) { nodes { name: ${field} } pageInfo { endCursor hasNextPage } } }`,
        { after },
      );
      names.push(page.nodes[0].name);
      ({ endCursor: after, hasNextPage: more } = page.pageInfo);
    }
    return names;
  };
  const order = ['soon', 'later', 'older', 'newer'];
  expect([await paged('approvals', 'source'), await paged('runs', 'name')]).toEqual([
    order,
    [...order, 'rests'],
  ]);

  const page = await tabIn(s);
  await page.goto('/inbox');
  await see(page, '4 waiting, the most urgent first');
  expect(await page.getByRole('list', { name: 'Approvals' }).locator('p').allInnerTexts()).toEqual(order);
  await goTo(page, 'Mission Control');
  await see(page, '5 runs under way');
  expect(
    await page
      .getByRole('article', { name: /^Run of/ })
      .evaluateAll((cards: any[]) => cards.map((card) => card.ariaLabel)),
  ).toEqual([...order, 'rests'].map((name) => `Run of ${name}`));
  await expectAccessible(page);
});

it('fits the sidebar on a laptop, and finds pages, definitions and runs by Ctrl-K', async () => {
  const s = await world.scene();
  const run = await s.run({ title: 'Refund desk', steps: [{ id: 'say', prompt: 'Hi' }] });
  const page = await tabIn(s);
  await page.goto('/connections');
  await link(page, 'Secrets').waitFor();
  const sidebar = page.getByRole('navigation', { name: 'Main' });
  expect(await sidebar.evaluate((nav) => nav.scrollHeight - nav.clientHeight)).toBe(0);
  await expectAccessible(page);
  await link(page, 'Models').click();
  await page.waitForURL('/settings/models');
  expect(await sidebar.locator('[aria-current]').allInnerTexts()).toEqual(['Connections']);
  await expectAccessible(page);

  const find = async (text: string, option: RegExp) => {
    await page.keyboard.press('Control+k');
    await dialog(page).getByRole('combobox').fill(text);
    await page.getByRole('option', { name: option }).waitFor();
  };
  await find('audit', /Audit log/);
  await page.keyboard.press('Enter');
  await page.waitForURL('/settings/audit');
  await find('refund', /Run of Refund desk/);
  await expectAccessible(page);
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('Enter');
  await page.waitForURL(`/runs/${run.id}`);
  await find('refund', /^Refund desk/);
  await page.keyboard.press('Enter');
  await page.waitForURL('/workflows/main*');
  await find(run.id.slice(-8), /Run of Refund desk/);
  await dialog(page).getByRole('combobox').fill('100%');
  await see(dialog(page), 'Nothing matches');
  await page.keyboard.press('Escape');
  await dialog(page).waitFor({ state: 'detached' });
});

it("shows a schedule's history, a webhook's log and the audit log whole on a phone, with exact times", async () => {
  const s = await world.scene();
  await s.define([
    { steps: [{ id: 'say', prompt: 'Hi' }] },
    { kind: 'schedule', name: 'nightly', target: 'main', cron: '0 3 1 1 *' },
    { kind: 'webhook', name: 'orders', target: 'main' },
  ]);
  await s.gql('mutation { runScheduleNow(name: "nightly") { id } }');
  const { webhook } = await s.gql('mutation { webhook: rotateWebhook(name: "orders") { url } }');
  await fetch(webhook.url, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: '{"order": ',
  });
  const page = await tabIn(s, { phone: true });
  for (const path of ['/schedules/nightly', '/webhooks/orders']) {
    await page.goto(path);
    await see(page.getByRole('table'), /\d:\d\d:\d\d/);
    expect(await cutCells(page)).toEqual([]);
    await page.getByRole('table').scrollIntoViewIfNeeded();
    await expectAccessible(page);
  }
  await page.goto('/settings/audit');
  await see(row(page, 'webhook/orders').first(), /\d:\d\d:\d\d/);
  await see(row(page, 'webhook/orders').first(), 'operator');
  expect(await cutCells(page)).toEqual([]);
  await expectAccessible(page);

  await button(page, 'Open the menu').tap();
  await goTo(page, 'Runs');
  const time = page.getByRole('table').locator('time').first();
  await time.tap();
  await until(async () => /\d:\d\d:\d\d/.test(await time.innerText()));
  expect(await cutCells(page)).toEqual([]);
  await expectAccessible(page);
});

it('labels runs in the editor, finds and exports them, and goes from a group of failures to its runs', async () => {
  const s = await world.scene({
    model: ({ prompt }) => (prompt.includes('late') ? { status: 400 } : 'Done'),
  });
  await s.define([
    { title: 'Refunds', variables: { order: {} }, steps: [{ id: 'judge', prompt: '{{input}}' }] },
  ]);
  const page = await tabIn(s);
  await page.goto('/workflows/main/edit');
  await button(page, 'Add label').click();
  await field(page, 'Name of label 1').fill('order');
  await page.keyboard.press('Enter');
  await page.getByLabel('Value of label order', { exact: true }).fill('{{order}}');
  expect((await save(page, s)).labels).toEqual({ order: '{{order}}' });

  const ids = [];
  for (const [index, input] of ['It came late', 'Also late', 'Wrong size'].entries())
    ids.push(await s.start({ input, vars: { order: 1001 + index }, labels: { shop: 'Zürich' } }));
  await Promise.all(ids.map((id) => s.ended(id)));
  s.answer(() => 'Done');
  await s.ended(await s.retry(ids[0]!));

  const rows = page.getByRole('table', { name: 'Runs' }).locator('tbody tr');
  const seeRows = (count: number) => until(async () => (await rows.count()) === count);
  await goTo(page, 'Runs');
  await seeRows(4);
  await link(page, 'order 1001').first().click();
  await page.waitForURL('/runs?label.order=1001');
  await seeRows(2);
  await see(rows, 'Recovered');
  await expectAccessible(page);
  const [file] = await Promise.all([page.waitForEvent('download'), button(page, 'Export CSV').click()]);
  expect((await readFile(await file.path(), 'utf8')).trim().split('\r\n')).toHaveLength(3);

  await button(page, 'Remove the filter order: 1001').click();
  await page.getByRole('searchbox').fill('size');
  await seeRows(1);
  await button(page, 'Add filter').click();
  await fill(dialog(page), { Name: 'shop', Value: 'Bern' });
  await button(page, 'Apply').click();
  await see(page, 'No run matches');
  await link(page, 'Show all runs').click();
  await seeRows(4);

  await page.getByRole('radiogroup', { name: 'Show' }).getByText('Failures').click();
  await see(page, '2 failures, 1 open');
  await expectAccessible(page);
  await link(page, 'Refunds › judge').click();
  await seeRows(2);
  await link(page, 'Refunds')
    .and(rows.filter({ hasText: 'Recovered' }).getByRole('link'))
    .click();
  await see(page, 'the work has succeeded since');
  await see(page, 'Retried by');

  await page.goto('/workflows/main');
  await button(page, 'Run').click();
  await fill(dialog(page), { Labels: 'Bern' });
  await dialog(page).getByLabel('order').fill('1004');
  await button(dialog(page), 'Run').click();
  await see(dialog(page), 'Write "Bern" as a name and a value');
  await expectAccessible(page);
  await fill(dialog(page), { Labels: 'shop=Bern' });
  await confirm(page, 'Run');
  const { runs } = await s.gql('{ runs(first: 1) { nodes { labels } } }');
  expect(runs.nodes).toEqual([{ labels: { order: '1004', shop: 'Bern' } }]);
});
