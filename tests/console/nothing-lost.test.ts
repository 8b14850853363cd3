import type { Page } from 'playwright-core';
import { Tracker } from '../issues/tracker';
import { until } from '../support/until';
import { useWorld } from '../support/world';
import { act, confirm, dialog, fill, link, loseReplyTo, row, tabsOf } from './actions';
import { button, see, useBrowser } from './browser';
import { field, save } from './editing';

const world = useWorld({ console: true, env: { FORGE_OUTBOUND_ALLOW: '127.0.0.1' } });
const tabIn = tabsOf(world, useBrowser());

async function escapeAndStay(page: Page) {
  const asked = page.waitForEvent('dialog').then((question) => question.dismiss());
  await page.keyboard.press('Escape');
  await asked;
}

it('keeps what was typed through Escape, and through a server that fails for a while', async () => {
  const s = await world.scene();
  const page = await tabIn(s);
  await page.goto('/issues');
  await button(page, 'New issue').click();
  await fill(dialog(page), { Title: 'Half written' });
  await escapeAndStay(page);
  await button(page, 'Create').click();
  await fill(page, { 'Your comment': 'Still typing' });

  let requests = 0;
  await page.route('**/graphql', (route) => {
    if (route.request().postDataJSON()?.operationName !== 'Issue' || ++requests > 1) return route.continue();
    return route.fulfill({ json: { errors: [{ message: 'Broken', extensions: { code: 'INTERNAL' } }] } });
  });
  await new Tracker(s).comment(page.url().split('/').at(-1)!, 'From elsewhere');
  await until(() => requests > 1);
  expect(await page.getByLabel('Your comment').inputValue()).toBe('Still typing');
});

it("keeps a variable's type without its default, and a row's type when the row above goes", async () => {
  const s = await world.scene();
  await s.define([
    {
      variables: { count: { default: 5 } },
      steps: [
        { id: 'a', wait: '1s' },
        { id: 'b', http: { url: 'https://a.test', body: { n: 1, zip: 'x' } } },
      ],
    },
  ]);
  const page = await tabIn(s);
  await page.goto('/workflows/main/edit?step=workflow&open=b');
  await field(page, 'n').fill('2');
  await button(page, 'Remove field n').click();
  await field(page, 'zip').fill('12');
  await page.getByRole('navigation', { name: 'Wizard' }).getByText('General').click();
  await page.getByLabel('Required: count').check();
  const { variables, steps } = await save(page, s);
  expect([variables, steps[1].http.body]).toEqual([{ count: { type: 'number' } }, { zip: '12' }]);
});

it("shows a skill's restored version in the rest of its page", async () => {
  const s = await world.scene();
  for (const description of ['The first wording', 'The second wording'])
    await s.define([{ kind: 'skill', name: 'tone', description, body: 'Be kind.' }]);
  const page = await tabIn(s);
  await page.goto('/skills/tone/history');
  await link(page, /^Version 1/).click();
  await button(page, 'Roll back to this').click();
  await confirm(page, 'Roll back');
  await page
    .getByRole('paragraph')
    .filter({ hasText: /^The first wording$/ })
    .waitFor();
});

describe('pressing again after a lost reply', () => {
  it('files one issue, and posts one comment', async () => {
    const s = await world.scene();
    await s.define([{ steps: [{ id: 'ask', approval: true }] }]);
    const page = await tabIn(s);
    await page.goto('/issues');
    await button(page, 'New issue').click();
    await fill(dialog(page), { Title: 'Only one' });
    await loseReplyTo(page, 'CreateIssue');
    await button(page, 'Create').click();
    await see(dialog(page), 'this may have been done all the same');
    await confirm(page, 'Create');
    const { nodes } = (await s.gql('{ issues { nodes { id } } }')).issues;
    expect(nodes).toHaveLength(1);

    await new Tracker(s).assign(nodes[0].id, 'main');
    const comments = () =>
      world.stack.sql(`SELECT FROM issue_entries WHERE issue_id = $1 AND kind = 'comment'`, [nodes[0].id]);
    const comment = async () => {
      await button(page, 'Comment').click();
      await until(async () => (await page.getByLabel('Your comment').inputValue()) === '');
    };
    await fill(page, { 'Your comment': 'Ping' });
    await loseReplyTo(page, 'CommentOnIssue');
    await button(page, 'Comment').click();
    await page.getByRole('alert').waitFor();
    await comment();
    expect(await comments()).toHaveLength(1);

    await fill(page, { 'Your comment': 'Ping' });
    await comment();
    expect(await comments()).toHaveLength(2);
  });

  it("saves and deletes a secret, and undoes no other admin's restriction", async () => {
    const s = await world.scene();
    const page = await tabIn(s);
    const pressTwice = async (operation: string, label: string) => {
      await loseReplyTo(page, operation);
      await button(dialog(page), label).click();
      await see(dialog(page), 'No answer came');
      await confirm(page, label);
    };
    await page.goto('/settings/secrets?add=TOKEN');
    await fill(dialog(page), { Value: 'one' });
    await dialog(page).getByLabel('Allow untrusted use').check();
    await pressTwice('SetSecret', 'Save');

    await act(page, 'TOKEN', 'Edit');
    await fill(dialog(page), { Value: 'two' });
    await s.secret('TOKEN', 'one', { hosts: ['a.example'], allowUntrusted: false });
    await confirm(page, 'Save');
    await see(row(page, 'a.example'), 'Trusted only');

    await act(page, 'TOKEN', 'Delete');
    await pressTwice('DeleteSecret', 'Delete');
    await see(page, 'No secrets yet');
  });

  it('starts a new run only if a value has changed, and retries a run once', async () => {
    const s = await world.scene();
    const api = await world.api(() => ({ status: api.requests.length > 2 ? 200 : 400 }));
    await s.define([
      { variables: { order: {} }, steps: [{ id: 'pay', http: { url: api.url, body: '{{order}}' } }] },
    ]);
    const runs = async () => (await s.gql('{ runs { nodes { id } } }')).runs.nodes;
    const page = await tabIn(s);
    await page.goto('/workflows/main');
    await button(page, 'Run').click();
    await dialog(page).getByLabel('order').fill('first');
    await escapeAndStay(page);
    await loseReplyTo(page, 'StartRun');
    await button(dialog(page), 'Run').click();
    await dialog(page).getByRole('alert').waitFor();
    await dialog(page).getByLabel('order').fill('second');
    await confirm(page, 'Run');
    await Promise.all((await runs()).map(({ id }: any) => s.ended(id)));
    expect(api.requests.map(({ body }) => body).sort()).toEqual(['first', 'second']);

    await button(page, 'Retry').click();
    await loseReplyTo(page, 'RetryRun');
    await button(dialog(page), 'Start the retry').click();
    await dialog(page).getByRole('alert').waitFor();
    await s.ended((await runs())[0].id);
    await confirm(page, 'Start the retry');
    expect([(await runs()).length, api.requests.length]).toEqual([3, 3]);
  });
});

it('runs the trusted version unless the edit is ticked, and names an untrusted skill', async () => {
  const s = await world.scene({ model: () => 'Hello' });
  const { key } = await s.person('builder');
  await s.define([{ kind: 'skill', name: 'tone', description: 'Be kind', body: 'Be kind.' }], key);
  await s.define([{ kind: 'agent', skills: ['tone'], variables: { order: 'A1', tone: 'calm' } }]);
  const page = await tabIn(s);
  await page.goto('/agents/main');
  await see(page, 'Untrusted skill');
  await link(page, 'tone').waitFor();

  await s.define([{ kind: 'agent', skills: ['tone'], variables: { region: 'eu', tone: 'warm' } }], key);
  await page.reload();
  await see(page, 'Runs keep to version 1');
  for (const variable of ['order', 'region']) {
    await button(page, 'Run').click();
    await dialog(page).getByLabel('tone').fill('kept');
    await dialog(page)
      .getByLabel('Try version 2')
      .setChecked(variable === 'region');
    await dialog(page).getByLabel(variable).fill('typed');
    await dialog(page).getByLabel('Input').fill('Hi');
    await confirm(page, 'Run');
  }
  expect((await s.gql('{ runs { nodes { version vars } } }')).runs.nodes).toEqual([
    { version: 2, vars: { region: 'typed', tone: 'kept' } },
    { version: 1, vars: { order: 'typed', tone: 'kept' } },
  ]);
});
