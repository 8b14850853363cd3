import { deliver, ECHO } from '../triggers/helpers';
import { until } from '../support/until';
import { useWorld } from '../support/world';
import { act, confirm, dialog, fill, goTo, link, row, stored, tabsOf } from './actions';
import { apiTests } from './apis';
import { button, expectAccessible, group, see, useBrowser } from './browser';
import { setUpMail } from './mail';

const world = useWorld({ console: true, env: { FORGE_OUTBOUND_ALLOW: '127.0.0.1' } });
const tabIn = tabsOf(world, useBrowser());

it('creates a schedule and a webhook, and sees each start a run', async () => {
  const s = await world.scene();
  await s.define([{ ...ECHO, variables: { region: { description: 'Where' }, tone: { default: 'plain' } } }]);
  const page = await tabIn(s);
  await page.goto('/workflows/main/edit?step=triggers');
  await button(page, 'New schedule').click();
  const form = dialog(page);
  await fill(form, { Name: 'tick', 'Cron expression': '0 0 12 * * ?' });
  await see(form, 'Seconds and years are not taken');
  await button(form, 'weeks').click();
  await group(form, 'Weekdays').getByText('Fri').click();
  await see(form, 'At 09:00, only on Monday and Friday');
  await button(form, 'Create').click();
  await see(form, 'This needs a value.');
  await expectAccessible(page);
  await form.getByLabel('region').fill('eu');
  await button(form, 'minutes').click();
  await form.getByLabel('Minutes apart').selectOption('1');
  await form.getByLabel('Catch up missed runs').selectOption('always');
  await confirm(page, 'Create');
  await see(row(page, 'tick'), 'Every minute');
  expect((await stored(s, 'tick', 'schedule')).document).toMatchObject({
    cron: '* * * * *',
    vars: { region: 'eu' },
  });

  // The rest is done while its minute comes round.
  await page.goto('/workflows/main/triggers?add=webhook&name=alerts&message=Alert:+{{input.title}}');
  expect(await form.getByLabel('Message').inputValue()).toBe('Alert: {{input.title}}');
  expect((await s.gql('{ triggers(kind: webhook) { nodes { id } } }')).triggers.nodes).toEqual([]);
  await expectAccessible(page);
  await button(form, 'Create').click();
  const first = await form.getByLabel('Address', { exact: true }).inputValue();
  const curl = await group(form, 'Try it').locator('pre').innerText();
  expect(curl).toBe(`curl '${first}' -H 'Content-Type: application/json' -d '{"region":"…","title":"…"}'`);
  await confirm(page, 'Done');
  await link(page, 'alerts').click();
  await act(page, 'alerts', 'Rotate address');
  await button(form, 'Rotate').click();
  const url = await form.getByLabel('Address', { exact: true }).inputValue();
  await confirm(page, 'Done');
  expect((await deliver(first)).code).toBe(404);
  await deliver(url, { title: 'No region' });
  await see(row(page, 'Refused'), 'The variable "region" is required');
  await deliver(url, { title: 'Disk', region: 'us' });
  await see(row(page, 'Accepted'), 'Succeeded');
  await expectAccessible(page);
  await act(page, 'alerts', 'Rename');
  await fill(form, { Name: 'pages' });
  await confirm(page, 'Rename');
  await page.waitForURL('**/webhooks/pages');
  await row(page, 'Accepted').getByRole('link').click();
  await see(page, 'Alert: Disk');

  await goTo(page, 'Triggers');
  await link(page, 'tick').click();
  await row(page, 'Started').getByText('Succeeded').first().waitFor({ timeout: 90_000 });
  await act(page, 'tick', 'Pause');
  await see(page, 'operator paused it.');
  await act(page, 'tick', 'Edit');
  await form.getByText('At regular intervals').click();
  await fill(form, { Hours: '7', Minutes: '30' });
  await see(form, 'Every 7 hours 30 minutes');
  await confirm(page, 'Save');
  expect((await stored(s, 'tick', 'schedule')).document).toEqual({
    ...{ kind: 'schedule', name: 'tick', target: 'main' },
    ...{ every: '7h30m', catchUp: 'always', vars: { region: 'eu' } },
  });
  await expectAccessible(page);
  await act(page, 'tick', 'Delete');
  await see(form, 'Its history and its ended runs go with it');
  await button(form, 'Delete').click();
  await see(row(page, 'pages'), 'A webhook');
  await row(page, 'tick').waitFor({ state: 'detached' });
}, 180_000);

it('adds a channel, lists it and a person, and both hear of a run that waits', async () => {
  const [s, slack] = await Promise.all([world.scene(), world.api(() => ({ body: 'ok' }))]);
  await s.define([{ steps: [{ id: 'ask', approval: true }] }]);
  const page = await tabIn(s);
  const form = dialog(page);
  await page.goto('/settings/channels?add=ops');
  await form.getByLabel('Type').selectOption('slackApp');
  await form.getByLabel('How clicks reach Forge').selectOption('socket');
  const creating = new URL((await link(form, 'Create the app in Slack').getAttribute('href'))!);
  expect(JSON.parse(creating.searchParams.get('manifest_json')!).settings.socket_mode_enabled).toBe(true);
  await expectAccessible(page);
  await form.getByLabel('Type').selectOption('slack');
  await expectAccessible(page);
  await button(form, 'New secret for the address').click();
  await fill(form, { Name: 'SLACK_OPS', Value: `${slack.url}/hook` });
  await button(form, 'Save').click();
  await see(form, 'New channel');
  await confirm(page, 'Save');
  await link(page, 'ops').click();
  await button(page, 'Send a test').click();
  await see(row(page, 'A test from Forge'), /^Sent$/);
  await expectAccessible(page);

  await page.goto('/workflows/main/edit?step=triggers');
  await page.getByPlaceholder('Add a person, a group or a channel').click();
  await page.getByRole('option', { name: 'ops', exact: true }).click();
  await group(page, 'ops').getByLabel('Fails').uncheck();
  await expectAccessible(page);
  await button(page, 'Publish').click();
  await until(async () => (await stored(s)).version === 2);
  expect((await stored(s)).document.notify).toEqual([{ to: 'ops', on: ['waiting'] }]);

  await page.goto('/notifications');
  await s.start();
  await see(row(page, 'waits for a decision'), 'New');
  await until(() => slack.requests.length === 2);
  await page.getByLabel('Mail them to me too').uncheck();
  await expectAccessible(page);
  await link(page, /waits for a decision/).click();
  await button(page, 'Approve').waitFor();
  await until(async () => (await s.gql('{ unreadNotifications }')).unreadNotifications === 0);
  expect((await s.gql('{ preferences }')).preferences).toMatchObject({ mail: false });
});

it("opens the API key form from a link, at no more than the reader's role, and makes nothing by itself", async () => {
  const s = await world.scene();
  const { cookie, key } = await s.person('builder');
  const keys = async () => (await s.gql('{ apiKeys { nodes { label role } } }', {}, { key })).apiKeys.nodes;
  const page = await tabIn(s, { cookie });
  await page.goto('/settings/keys?add=Deploys&role=admin');
  await button(page, 'Create key').waitFor();
  expect(await keys()).toHaveLength(1);
  await button(page, 'Create key').click();
  await see(page, 'Your new key');
  expect(await keys()).toContainEqual({ label: 'Deploys', role: 'builder' });
});

describe('an API', () => apiTests(world, tabIn));

it('sets up a mailbox, and a step that answers its mail', async () => {
  const s = await world.scene();
  await setUpMail(s, await tabIn(s));
});
