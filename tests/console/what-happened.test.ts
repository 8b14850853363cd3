import { withHermes } from '../engines/helpers';
import { Tracker } from '../issues/tracker';
import { facts, Library, scholar } from '../library/library';
import { until } from '../support/until';
import { never, useWorld } from '../support/world';
import { doubleClick, fill, dialog, confirm, link, row, say, tabsOf } from './actions';
import { button, expectAccessible, group, see, useBrowser } from './browser';

const world = useWorld({ console: true });
const tabIn = tabsOf(world, useBrowser());

it('keeps the words of a reply that is stopped, and says that its cost is a reservation', async () => {
  async function* chunks() {
    yield 'The first half';
    await never();
  }
  const s = await world.scene({ model: () => ({ chunks: chunks() }) });
  await s.define([{ kind: 'agent' }]);
  const page = await tabIn(s);
  await page.goto('/chat/main');
  await say(page, 'Go');
  await see(group(page, 'Reply'), 'The first half');
  await button(page, 'Stop').click();
  await see(group(page, 'Reply'), 'Stopped');
  await page.reload();
  await see(group(page, 'Reply'), /The first half\s*Stopped/);
  await see(page, /cost at most \$[\d.]+ \(reserved\)/);
  await expectAccessible(page);
  await link(page, 'Open the run').click();
  await see(group(page, 'Calls'), /The first half\s*Stopped/);
  await see(group(page, 'Calls'), /\$[\d.]+ reserved/);
});

it('gives the second half of a double click to no approval that has moved up', async () => {
  const s = await world.scene();
  await s.define([{ steps: [{ id: 'ask', approval: { message: 'Go on?' } }] }]);
  const ids = [];
  for (let count = 0; count < 3; count++) await s.pending((ids[count] = await s.start()));
  const page = await tabIn(s);
  await page.goto('/mission-control');
  const approve = button(page, 'Approve');
  await approve.nth(2).waitFor();
  await doubleClick(approve.first(), async () => {
    await see(page, '2 runs under way');
    await approve.first().and(page.locator('[aria-disabled=false]')).waitFor();
  });
  await approve.nth(1).click();
  await s.ended(ids[2]!);
  expect(await Promise.all(ids.map((id) => s.status(id)))).toEqual(['succeeded', 'waiting', 'succeeded']);
});

it('accepts one golden item at a double click, keeps an edit through a second reviewer, and outdates items', async () => {
  const s = await world.scene({ model: scholar });
  const library = new Library(s);
  await library.fill({ 'depots.md': facts(3) });
  await library.generated(await library.generate(3, 1));
  const statuses = async () => (await library.items()).map(({ status }) => status);
  const page = await tabIn(s);
  await page.goto('/knowledge/docs/golden');
  const accept = button(page, 'Accept');
  await doubleClick(accept.first(), async () => {
    await accept.nth(2).waitFor({ state: 'detached' });
    await accept.first().and(page.locator('[aria-disabled=false]')).waitFor();
  });
  await button(page, 'Edit').last().click();
  await fill(dialog(page), { Answer: 'Until late' });
  expect(await statuses()).toEqual(['accepted', 'pending', 'pending']);
  await library.review((await library.items())[2].id, 'rejected', { answer: 'Until noon' });
  await see(page, 'To review (1)');
  await button(dialog(page), 'Save and accept').click();
  await see(dialog(page), 'someone has rejected this item');
  await see(group(page, 'Their answer'), 'Until noon');
  await confirm(page, 'Save mine over it');
  await see(page, 'Accepted (2)');

  const [first] = await library.items();
  await library.upload(
    'depots.md',
    facts(3).replace(first.passage, 'This depot has closed for good, and its gates stay shut'),
  );
  await see(page, 'Accepted (1)');
  await page.getByText('Outdated (1)').click();
  await see(page.getByRole('article'), 'no longer has the passage');
  await expectAccessible(page);
  await s.gql('mutation { deleteDocument(collection: "docs", name: "depots.md") }');
  await see(page, 'Outdated (3)');
  expect((await library.items()).map(({ passage }) => passage)).toEqual(['', '', '']);
});

it("says that a runtime's permission came too late, and leaves its issue open", async () => {
  const { s, hermes } = await withHermes(world, 'C');
  hermes.onRun = (run) => run.ask('reboot');
  const issues = new Tracker(s);
  const { id } = await issues.create({ assignee: 'main' });
  const page = await tabIn(s);
  await page.goto(`/issues/${id}`);
  await button(page, 'Approve').waitFor();
  const run = await hermes.run();
  run.expireRequests();
  await button(page, 'Approve').click();
  await see(page.getByRole('alert'), 'had stopped waiting when operator approved it');
  run.complete('All done.');
  await see(group(page, 'Summary by main'), /so it was not done:.*reboot.*All done/s);
  expect((await issues.read(id)).status).toBe('todo');
  await expectAccessible(page);
  await page.goto('/notifications');
  await see(row(page, 'main did not finish issue #1'), 'New');
  await see(page, 'main asked for a decision: expired');
  await page.goto('/usage');
  await see(page, 'a runtime or an outside agent did the work');
  expect(await page.getByText('had no price').count()).toBe(0);
});

it('tells people of an issue that is theirs or has failed, and of a question that another has decided', async () => {
  const s = await world.scene({ model: () => '' });
  const [ada] = await Promise.all([
    s.person('admin', 'ada'),
    s.define([{ kind: 'agent' }, { name: 'gate', steps: [{ id: 'ask', approval: { message: 'Go on?' } }] }]),
  ]);
  const page = await tabIn(s, { cookie: ada.cookie, phone: true });
  await page.goto('/notifications');
  const id = await s.start({ name: 'gate' });
  await see(row(page, 'gate waits for a decision'), 'New');
  await s.decideNext(id);
  await see(page, 'gate asked for a decision: approved by operator');
  expect(await page.getByText('New', { exact: true }).count()).toBe(0);

  const issues = new Tracker(s);
  await issues.as(ada).create({ assignee: ada.email });
  await issues.create({ assignee: ada.email });
  await issues.assign((await issues.as(ada).create()).id, 'main');
  await see(row(page, 'operator assigned you issue #2'), 'New');
  await see(row(page, 'main did not finish issue #3'), 'New');
  expect(await row(page, 'issue #1').count()).toBe(0);
  await expectAccessible(page);
});

it('compares from the older result, and counts neither cancelled nor capped cases', async () => {
  const s = await world.scene({ model: ({ system }) => (system.includes('Right') ? 'yes' : 'no') });
  const library = new Library(s);
  const cases = ['a', 'b'].map((input) => ({ input, expected: 'yes' }));
  for (const instructions of ['Wrong', 'Right']) await s.define([{ kind: 'agent', instructions }]);
  const [older, newer] = [await library.evaluate({ cases }, 1), await library.evaluate({ cases })];
  const capped = await library.evaluate({ cases, spendUsd: 0.000001 });
  s.answer(never);
  const cancelled = await library.begin({ cases });
  await until(() => s.requests.length > 4);
  await s.gql(`mutation { cancelEvaluation(id: "${cancelled}") { id } }`);

  const page = await tabIn(s, { phone: true });
  await page.goto(`/results/${older.id}`);
  await page.getByLabel('Compare with').selectOption(newer.id);
  await see(page, 'From v1 to v2: 2 fixed');
  expect(await page.getByLabel('Compare with').locator(':checked').innerText()).toMatch(/^checks: v2/);
  await expectAccessible(page);
  for (const id of [cancelled, capped.id]) {
    await page.goto(`/results/${id}?base=${newer.id}`);
    await see(page, '2 not scored in both');
  }
  await see(page, 'The cap left no room for 2 of 2 cases');
  await link(page, 'checks').click();
  await page.getByRole('img', { name: /contains: v1 0%, v2 100%/ }).waitFor();
  await see(row(page, 'Met its cap'), /\d:\d\d:\d\d/);
  await expectAccessible(page);
});
