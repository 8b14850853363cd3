import type { Page } from 'playwright-core';
import { PASSWORD } from '../support/people';
import type { Scene } from '../support/scene';
import { until } from '../support/until';
import { useWorld } from '../support/world';
import {
  act,
  box,
  chooseFile,
  confirm,
  dialog,
  fill,
  goTo,
  holdReplyTo,
  link,
  loseReplyTo,
  stored,
  tabsOf,
} from './actions';
import { button, expectAccessible, group, see, useBrowser } from './browser';
import { addStep, choose, field, GENERATED, pick, save, step, STEPS } from './editing';

const world = useWorld({ console: true });
const tabIn = tabsOf(world, useBrowser());

async function opened(s: Scene, path: string, options?: Parameters<typeof tabIn>[1]) {
  const page = await tabIn(s, options);
  await page.goto(path);
  return page;
}

const remove = (s: Scene, kind: string, name: string) =>
  s.gql(`mutation { deleteDefinition(kind: ${kind}, name: "${name}") }`);
const idsOf = ({ steps }: any) => steps.map(({ id }: any) => id);
const wizard = (page: Page, name: string) =>
  page.getByRole('navigation', { name: 'Wizard' }).getByText(name).click();

it('drags an open step to where it is drawn, by pointer and by keyboard', async () => {
  const s = await world.scene();
  await s.define([{ kind: 'agent', steps: STEPS }]);
  const page = await opened(s, '/agents/main/edit?step=workflow&open=check');
  await field(page, 'Prompt').waitFor();
  await page.evaluate('scrollTo(0, 0)');
  await button(page, 'Move step 3').hover();
  await page.mouse.down();
  const { x, y, height } = (await step(page, 1).boundingBox())!;
  await page.mouse.move(x + 20, y + height / 2, { steps: 8 });
  await see(page, 'At position 1 of 4');
  await page.mouse.up();
  await see(page, 'Step 3 is now step 1.');

  await button(page, 'Move step 1').press('Space');
  await see(page, 'At position 1 of 4');
  for (const [key, position] of [
    ['ArrowDown', 2],
    ['ArrowDown', 3],
    ['ArrowUp', 2],
  ] as const) {
    await page.keyboard.press(key);
    await see(page, `At position ${position} of 4`);
  }
  await page.keyboard.press('Space');
  await see(page, 'Step 1 is now step 2.');
  expect(idsOf(await save(page, s))).toEqual(['triage', 'check', 'draft', 'pause']);
});

describe('a second editor', () => {
  it("destroys no issue's description", async () => {
    const s = await world.scene();
    const { id } = (await s.gql('mutation { createIssue(title: "Plan", body: "First") { id } }')).createIssue;
    const body = async () => (await s.gql(`{ issue(id: "${id}") { body } }`)).issue.body;
    const page = await opened(s, `/issues/${id}`, { phone: true });
    await button(page, 'Edit').click();
    await field(page, 'Description').fill('Mine');
    await s.gql(`mutation { updateIssue(id: "${id}", body: "Theirs") { id } }`);
    await button(page, 'Save').click();
    await see(group(page, 'Their description'), 'Theirs');
    expect([await body(), await field(page, 'Description').inputValue()]).toEqual(['Theirs', 'Mine']);
    await expectAccessible(page);
    await field(page, 'Description').fill('Theirs and mine');
    await confirm(page, 'Save mine over it');
    expect(await body()).toBe('Theirs and mine');
  });

  it('keeps a workflow that was deleted and made again', async () => {
    const s = await world.scene();
    await s.define([{ steps: STEPS }]);
    const page = await opened(s, '/workflows/main/edit');
    await field(page, 'Description').fill('Mine');
    await remove(s, 'workflow', 'main');
    await s.define([{ steps: [{ id: 'other', wait: '1s' }] }]);
    await button(page, 'Publish').click();
    await see(dialog(page), 'It was deleted, and another has its name');
    await expectAccessible(page);
    await confirm(page, 'Keep mine as a copy');
    expect((await save(page, s, 'main-copy')).description).toBe('Mine');
    expect(idsOf((await stored(s)).document)).toEqual(['other']);
  });

  it("keeps a channel that was made again, until one's own is saved over it", async () => {
    const s = await world.scene();
    const channel = (to: string) => s.define([{ kind: 'channel', name: 'ops', type: 'email', to: [to] }]);
    await channel('first@a.example');
    const page = await opened(s, '/settings/channels');
    await act(page, 'ops', 'Edit');
    await dialog(page).getByRole('textbox').first().fill('mine@a.example');
    await remove(s, 'channel', 'ops');
    await channel('theirs@a.example');
    await button(dialog(page), 'Save').click();
    await see(dialog(page), 'has been deleted, and another has its name');
    await confirm(page, 'Save mine over it');
    expect(await stored(s, 'ops', 'channel')).toMatchObject({
      version: 2,
      document: { to: ['mine@a.example'] },
    });
  });

  it('is asked about a step that was replaced, and about which step comes last', async () => {
    const s = await world.scene();
    const [a, b, c, d] = ['a', 'b', 'c', 'd'].map((id) => ({ id, prompt: `Do ${id}` }));
    await s.define([{ steps: [a, b, c, d] }]);
    const page = await opened(s, '/workflows/main/edit?step=workflow&open=c');
    await field(page, 'Prompt').fill('Do c better');
    await pick(step(page, 3), 'More for step 3', 'Move down');
    await s.define([{ steps: [a, b, { id: 'poem', prompt: 'Rhyme' }, d, { id: 'e', prompt: 'Sum up' }] }]);
    await button(page, 'Publish').click();
    await page.getByRole('radiogroup', { name: /· c$/ }).getByLabel('Keep mine').check();
    await page
      .getByRole('radiogroup', { name: /gives the output/ })
      .getByLabel('Keep theirs')
      .check();
    await expectAccessible(page);
    const { steps } = await save(page, s, 'main', 'Merge and save');
    expect(steps.at(-1).id).toBe('e');
    expect(steps).toEqual(
      expect.arrayContaining([
        { id: 'poem', prompt: 'Rhyme' },
        { id: 'c', prompt: 'Do c better' },
      ]),
    );
  });
});

describe('what is typed', () => {
  it.each([
    ['workflow', '/workflows/main/edit', { steps: STEPS }],
    ['plugin', '/plugins/main/settings', {}],
  ])('stays while a %s is being saved', async (kind, path, fields) => {
    const s = await world.scene();
    await s.define([{ kind, name: 'main', ...fields }]);
    const page = await opened(s, path);
    await field(page, 'Description').fill('Sent');
    const reply = await holdReplyTo(page, 'SaveEdited');
    const saveButton = button(page, kind === 'workflow' ? 'Publish' : 'Save');
    await saveButton.click();
    await reply.arrived;
    await field(page, 'Description').fill('Sent, and more');
    reply.release();
    await see(page, 'What you typed meanwhile is not saved yet.');
    await page.keyboard.press('Tab');
    await saveButton.press('Enter');
    await page.waitForURL(`/${kind}s/main`);
    expect(await stored(s, 'main', kind)).toMatchObject({
      version: 3,
      document: { description: 'Sent, and more' },
    });
  });

  it('stays through an ended session, and a new one is saved once after a lost reply', async () => {
    const s = await world.scene();
    const { cookie, email } = await s.person('builder');
    const page = await opened(s, '/new/workflow', { cookie });
    await field(page, 'Name').fill('Résumé Größe');
    await wizard(page, 'Workflow');
    await field(page, 'Prompt').fill('Half done');
    await world.stack.sql('DELETE FROM sessions WHERE user_id = (SELECT id FROM users WHERE email = $1)', [
      email,
    ]);
    await loseReplyTo(page, 'SaveEdited');
    await page.keyboard.press('Control+s');
    await see(dialog(page), 'Your session has ended');
    await expectAccessible(page);
    await fill(dialog(page), { Password: PASSWORD });
    await confirm(page, 'Sign in');
    await page.getByRole('alert').waitFor();
    expect((await save(page, s, 'resume-grosse')).steps).toEqual([{ id: 'prompt', prompt: 'Half done' }]);
    expect((await stored(s, 'resume-grosse')).version).toBe(1);
  });

  it('stays in a message through Back, and in a dialog that Back would close', async () => {
    const s = await world.scene({ model: () => 'Hello' });
    await s.define([{ kind: 'agent', name: 'support' }]);
    const page = await opened(s, '/issues');
    await goTo(page, 'Forge');
    await field(page, 'Message').fill('Half a thought');
    await page.goBack();
    await button(page, 'New issue').first().waitFor();
    await page.goForward();
    expect(await field(page, 'Message').inputValue()).toBe('Half a thought');

    await field(page, 'Talk to').click();
    await page.keyboard.type('support');
    await page.getByRole('option', { name: 'support' }).waitFor();
    expect(await page.getByRole('option', { name: 'Forge' }).count()).toBe(0);
    await field(page, 'Message').click();
    const reply = await holdReplyTo(page, 'SendInForge');
    await button(page, 'Send').click();
    await reply.arrived;
    await field(page, 'Message').fill('Half a thought, and the rest');
    reply.release();
    await see(page.getByRole('log'), 'Hello');
    expect([await field(page, 'Talk to').inputValue(), await field(page, 'Message').inputValue()]).toEqual([
      'support',
      ', and the rest',
    ]);

    await goTo(page, 'Issues');
    await button(page, 'New issue').first().click();
    await field(page, 'Title').fill('Half written');
    await page.evaluate('history.back()');
    await button(page, 'Keep editing').click();
    expect(await field(page, 'Title').inputValue()).toBe('Half written');
  });

  it('is found again in a generation that was left', async () => {
    const s = await world.scene({ model: () => GENERATED.replace('tools: [billing/refund]\n', '') });
    await s.gql('mutation { generateAgent(description: "Handle refunds", model: "small") { id } }');
    const page = await opened(s, '/new/agent', { phone: true });
    await link(page, 'Handle refunds').waitFor();
    await expectAccessible(page);
    await link(page, 'Handle refunds').click();
    await link(page, 'Review my agent').waitFor();
  });

  it("stays through a change of type, a decimal comma and a double click on a row's button", async () => {
    const s = await world.scene();
    await s.define([{ variables: { count: { default: '12' }, a: {}, b: {} }, steps: STEPS }]);
    const page = await opened(s, '/workflows/main/edit');
    await field(page, 'Type of count').selectOption('Number');
    await button(page, 'Remove variable a').dblclick();
    const cap = page.getByLabel(/USD/);
    await cap.fill('1,000');
    await see(page, 'Write 1000 or 1.000');
    await cap.fill('0,5');
    const { variables, limits } = await save(page, s);
    expect([variables, limits]).toEqual([
      { count: { type: 'number', default: 12 }, b: {} },
      { spendUsd: 0.5 },
    ]);
  });
});

describe('what cannot work', () => {
  it('is not made by a renamed field, a copy or a new goto, and is said in plain words', async () => {
    const s = await world.scene();
    const judge = (id: string, name: string) => ({
      id,
      prompt: 'Judge',
      schema: { type: 'object', properties: { [name]: { type: 'number' } } },
      goto: [{ to: id, if: `output.${name} < 3` }],
    });
    await s.define([{ steps: [judge('a', 'score'), { id: 'b', prompt: '{{steps.a.score}}' }] }]);
    const page = await opened(s, '/workflows/main/edit?step=workflow&open=a');
    await field(page, 'Name of field 1').fill('mark');
    await page.keyboard.press('Enter');
    await pick(step(page, 1), 'More for step 1', 'Duplicate');
    await addStep(page, 'Agent or workflow');
    await pick(step(page, 4), 'Flow control', 'Insert goto');
    expect(await field(page, 'Jump to').locator('option:checked').innerText()).toBe('Choose a step');
    await button(page, 'Publish').click();
    await see(step(page, 4), 'Cannot be empty');
    expect(await page.getByText('Use up to 64').count()).toBe(0);
    await button(page, 'Delete step 4').click();
    expect((await save(page, s)).steps).toEqual([
      judge('a', 'mark'),
      judge('a_2', 'mark'),
      { id: 'b', prompt: '{{steps.a.mark}}' },
    ]);
  });

  it("is shown before a collection or an embed is saved, and in Forge's review", async () => {
    const agent = { kind: 'agent', name: 'help', model: 'small', knowledge: ['handbook'] };
    const yaml = JSON.stringify({ ...agent, title: 'Help' });
    const s = await world.scene({
      modelFields: { price: undefined },
      model: () => ({ toolCalls: [{ name: 'propose_change', args: { yaml } }] }),
    });
    await s.define([{ kind: 'collection', name: 'handbook' }, agent]);
    const page = await opened(s, '/knowledge/handbook/settings');
    await field(page, 'Visible to').selectOption('private');
    await button(page, 'Save').dblclick();
    await see(page.getByRole('alert'), 'agent/help, which will no longer start');
    expect((await stored(s, 'handbook', 'collection')).version).toBe(1);
    await expectAccessible(page);
    await button(page, 'Save anyway').click();
    await page.waitForURL('/knowledge/handbook');

    await page.goto('/new/embed?target=help');
    await field(page, 'Name').fill('ヘルプ');
    expect(await page.getByLabel('Identifier').inputValue()).toMatch(/^embed-\w{4}$/);
    await page.getByLabel('Allowed sites').first().fill('a.example');
    await page.keyboard.press('Enter');
    await button(page, 'Create').click();
    await see(page.getByRole('alert'), 'Every visitor would be turned away');

    const { sendInForge } = await s.gql(
      'mutation { sendInForge(name: "forge", message: "Title it", model: "small") { conversationId } }',
    );
    await page.goto(`/forge/${sendInForge.conversationId}`);
    await see(page, '"handbook" is private, so this will not start');
  });
});

it("keeps a schedule's time and a typed zone, and tries a webhook with a line that passes its filter", async () => {
  const s = await world.scene();
  await s.define([
    { steps: [{ id: 'a', set: { n: 1 } }] },
    { kind: 'schedule', name: 'daily', target: 'main', cron: '30 17 * * *' },
    { kind: 'webhook', name: 'alerts', target: 'main', filter: 'input.status == "firing"' },
  ]);
  const page = await opened(s, '/workflows/main/triggers');
  await act(page, 'daily', 'Edit');
  await dialog(page).getByText('At regular intervals').click();
  await fill(dialog(page), { Hours: '0' });
  await see(dialog(page), 'The time between runs must be at least');
  await dialog(page).getByText('At specific times').click();
  await button(page, 'weeks').click();
  await field(page, 'Time zone').fill('Kolk');
  await page.getByRole('option', { name: 'Asia/Kolkata' }).waitFor();
  await see(dialog(page), 'There is no time zone "Kolk"');
  await field(page, 'Time zone').fill('New York');
  await field(page, 'Cron expression').focus();
  await confirm(page, 'Save');
  expect((await stored(s, 'daily', 'schedule')).document).toMatchObject({
    cron: '30 17 * * 1',
    timezone: 'America/New_York',
  });

  await act(page, 'alerts', 'Rotate address');
  await button(page, 'Rotate').click();
  const line = await dialog(page).getByText(/^curl/).innerText();
  const [, url, body] = /^curl '?([^' ]+).* -d '(.*)'$/.exec(line)!;
  const deliver = () =>
    fetch(url!, { method: 'POST', headers: { 'content-type': 'application/json' }, body });
  expect(await (await deliver()).json()).toMatchObject({ runId: expect.any(String) });
  await s.gql('mutation { rotateWebhook(name: "alerts") { url } }');
  expect((await deliver()).status).toBe(404);
  await page.goto('/webhooks/alerts');
  await see(page, 'It was sent to an address that has been rotated');
});

it('shows the whole width of the canvas, and opens a run from the list on it', async () => {
  const s = await world.scene();
  await s.define([
    { steps: STEPS.map((each) => ({ ...each, stop: { when: 'the customer has withdrawn the request' } })) },
  ]);
  const page = await opened(s, '/workflows/main/edit?view=canvas');
  await box(page, /Decide on the refund/).waitFor();
  const frame = (await page.getByRole('application').boundingBox())!;
  for (const node of await page.locator('.react-flow__node').all()) {
    const { x, width } = (await node.boundingBox())!;
    expect([x >= frame.x, x + width <= frame.x + frame.width]).toEqual([true, true]);
  }
  await expectAccessible(page);
  await goTo(page, 'Workflows');
  await button(page, 'Run main').click();
  await confirm(page, 'Run');
  await box(page, /Decide on the refund/).waitFor();
});

it("maps an import's approvers, and reads a form's time back by the reader's clock", async () => {
  const s = await world.scene();
  const { email } = await s.person('member');
  const form = { type: 'object', properties: { due: { type: 'string', format: 'date-time' } } };
  const approval = {
    approvers: ['ada@old.example', 'bo@old.example'],
    message: 'Tell ada@old.example',
    form,
  };
  const page = await opened(s, '/import');
  await button(page, 'Choose a file').waitFor();
  await chooseFile(
    page,
    'main.json',
    JSON.stringify({ kind: 'workflow', name: 'main', steps: [{ id: 'ask', approval }] }),
  );
  await choose(field(page, 'In place of ada@old.example'), email);
  await choose(field(page, 'In place of bo@old.example'), 'Admins and above');
  await until(() => button(page, 'Import').isEnabled());
  await expectAccessible(page);
  await button(page, 'Import').click();
  await page.waitForURL('/workflows/main');
  expect((await stored(s)).document.steps[0].approval).toEqual({ ...approval, approvers: [email, 'admin'] });

  const { id } = await s.decideNext(await s.start(), 'approve', { values: { due: '2030-03-01T08:30:00Z' } });
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Emulation.setTimezoneOverride', { timezoneId: 'Asia/Tokyo' });
  await page.goto(`/inbox/${id}?show=past`);
  await see(group(page, 'Values given'), /Mar 1, 2030.* 5:30/);
});
