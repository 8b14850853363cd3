import { readFile } from 'node:fs/promises';
import { startModelServer } from '../support/model-server';
import { PASSWORD, signIn } from '../support/people';
import { until } from '../support/until';
import { useWorld } from '../support/world';
import { act, chooseFile, confirm, dialog, fill, goTo, item, link, row, stored, tabsOf } from './actions';
import { button, expectAccessible, group, see, useBrowser } from './browser';

const world = useWorld({ console: true });
const openTab = useBrowser();

const tabIn = tabsOf(world, openTab);

const steps = [{ id: 'one', set: { n: '1' } }];

describe('the lists', () => {
  it('follow the last run, remember their view in another browser, and duplicate and delete', async () => {
    const s = await world.scene();
    const builder = await s.person('builder');
    await s.define([{ name: 'helper', role: 'utility', steps }, { steps: [{ id: 'go', call: 'helper' }] }]);
    await s.define([{ name: 'draft', steps }], builder.key);
    const admin = await s.person('admin');
    const page = await tabIn(s, admin);
    await page.goto('/workflows');
    await see(row(page, 'main'), 'Never run');
    await s.start();
    await row(page, 'main').getByRole('img', { name: 'Succeeded' }).waitFor();
    expect(await page.getByRole('button', { name: /^Run / }).count()).toBe(2);
    expect(await button(page, 'Run helper').count()).toBe(0);

    await row(page, 'draft').click({ button: 'right' });
    await item(page, 'Duplicate').waitFor();
    await expectAccessible(page);
    await item(page, 'Duplicate').click();
    await fill(dialog(page), { Name: 'main' });
    await button(dialog(page), 'Duplicate').click();
    await see(dialog(page), 'This name is in use');
    await fill(dialog(page), { Name: 'second' });
    await confirm(page, 'Duplicate');
    await see(row(page, 'second'), 'Untrusted');
    await act(page, 'main', 'Duplicate');
    await confirm(page, 'Duplicate');
    await row(page, 'main-copy').getByRole('img', { name: 'Trusted' }).waitFor();

    await button(page, 'Card view').click();
    await act(page, 'helper', 'Delete');
    await button(dialog(page), 'Delete').click();
    await see(dialog(page), 'is used by workflow/main, workflow/main-copy');
    await confirm(page, 'Cancel');
    await page.getByRole('article', { name: 'second' }).click({ button: 'right' });
    await item(page, 'Delete').click();
    await confirm(page, 'Delete');
    await page.getByRole('article', { name: 'second' }).waitFor({ state: 'detached' });

    const phone = await tabIn(s, { ...admin, phone: true });
    await phone.goto('/workflows');
    await phone.getByRole('article', { name: 'draft' }).waitFor();
    await expectAccessible(phone);
  });

  it('offer a viewer, a member and a builder only what each may do', async () => {
    const s = await world.scene({ tools: { pay: () => 'paid' } });
    await s.define([{ steps }]);
    const everyones = ['Workspace', 'Members', 'API keys', 'Profile', 'Usage', 'Triggers', 'Embeds'];
    const expected = {
      viewer: { run: 0, create: 0, menu: ['Export'], settings: everyones },
      member: { run: 1, create: 0, menu: ['Export'], settings: everyones },
      builder: {
        run: 1,
        create: 2,
        menu: ['Edit', 'Export', 'Duplicate'],
        settings: everyones.toSpliced(5, 0, 'Models', 'MCP servers', 'Runtimes'),
      },
    };
    for (const role of ['viewer', 'member', 'builder'] as const) {
      const page = await tabIn(s, await s.person(role));
      const buttons = () => page.getByRole('main').getByRole('button').allInnerTexts();
      const settings = [];
      await page.goto('/workflows');
      for (const name of ['Settings', 'Connections']) {
        await goTo(page, name);
        await page.getByRole('heading', { name, level: 1 }).waitFor();
        settings.push(...(await page.getByRole('navigation', { name }).getByRole('link').allInnerTexts()));
      }
      await goTo(page, 'Workflows');
      await button(page, 'Actions for main').click();
      await item(page, 'Export').waitFor();
      expect({
        run: await button(page, 'Run main').count(),
        create: await page.getByRole('link', { name: /^(Import|New workflow)$/ }).count(),
        menu: await page.getByRole('menuitem').allInnerTexts(),
        settings,
      }).toEqual(expected[role]);
      await goTo(page, 'Members');
      await row(page, 'operator@').waitFor();
      expect(await buttons()).toEqual([]);
      await goTo(page, 'Workspace');
      await see(page, 'Your workspaces');
      expect(await buttons()).toEqual(['Leave workspace']);
      if (role !== 'builder') continue;

      await goTo(page, 'Models');
      await see(page, '$1.00 in, $2.00 out');
      expect(await buttons()).toEqual([]);
      await goTo(page, 'MCP servers');
      await page.getByRole('link', { name: 'billing' }).click();
      await see(page, 'The pay tool');
      expect(await buttons()).toEqual(['Discover tools']);
      expect(await page.getByRole('switch').count()).toBe(0);
      await page.goto('/settings/secrets');
      await see(page, 'This page needs the admin role');
    }
  });
});

describe('import', () => {
  it('takes an export into an empty workspace, by way of what it lacks, and the copy runs', async () => {
    const source = await world.scene({
      model: () => 'Refund it.',
      tools: { pay: ({ note }) => `paid: ${note}` },
    });
    await source.define([
      { kind: 'agent', name: 'judge', role: 'utility' },
      {
        steps: [
          { id: 'ask', agent: 'judge', prompt: 'Well?' },
          { id: 'pay', tool: 'billing/pay', args: { note: '{{steps.ask}}' } },
        ],
      },
    ]);
    const page = await tabIn(source);
    await page.goto('/workflows');
    const [download] = await Promise.all([page.waitForEvent('download'), act(page, 'main', 'Export')]);
    expect(download.suggestedFilename()).toBe('main.json');
    const exported = await readFile(await download.path(), 'utf8');

    await goTo(page, 'Workspace');
    await button(page, 'New workspace').click();
    await fill(dialog(page), { Name: 'Empty' });
    await button(dialog(page), 'Create').click();
    await see(page, 'This workspace has no model');
    await expectAccessible(page);
    await page.getByRole('link', { name: 'Import' }).click();
    await chooseFile(page, 'main.json', exported);
    await see(page, 'Connect these first');
    expect(await button(page, 'Import').isDisabled()).toBe(true);
    await expectAccessible(page);
    const follow = async (name: string) =>
      (await Promise.all([page.waitForEvent('popup'), page.getByRole('link', { name }).click()]))[0];

    const models = await follow('Add the model');
    await fill(dialog(models), { 'Model id': (await stored(source, 'small', 'model')).document.id });
    await confirm(models, 'Save');
    await models.close();
    const servers = await follow('Add the MCP server');
    await fill(dialog(servers), { Address: source.billing.url });
    await dialog(servers).getByLabel('Allow untrusted use').check();
    await confirm(servers, 'Save');
    await servers.close();

    await button(page, 'Check again').click();
    await button(page, 'Import').click();
    await see(row(page, 'main'), 'Untrusted');
    expect(await page.getByText('This workspace has no model').count()).toBe(0);
    await button(page, 'Run main').click();
    await button(dialog(page), 'Run').click();
    await see(page.getByRole('region', { name: 'Output' }), 'paid: Refund it.');
  });

  it('says what is wrong with a file, and asks about a name that is in use', async () => {
    const s = await world.scene();
    await s.define([{ description: 'Ours', steps }]);
    const theirs = 'kind: workflow\nname: main\ndescription: Theirs\nsteps: [{ id: rest, wait: 1s }]\n';
    const page = await tabIn(s);
    await page.goto('/import');
    await chooseFile(page, 'notes.yaml', Buffer.from(`\ufeff${theirs}`, 'utf16le'));
    await see(page, 'saved as UTF-8');
    await chooseFile(page, 'typo.yaml', theirs.replace('description', 'descripton'));
    await see(page.getByRole('region', { name: 'Errors' }), /Line 3.*description/);
    const witsy = {
      uuid: 'a',
      source: 'witsy',
      name: 'Digest',
      schedule: '0 9 * * *',
      steps: [{ prompt: 'Sum up.' }],
    };
    await chooseFile(page, 'witsy.json', JSON.stringify(witsy));
    await see(row(page, 'digest'), 'Will be created');
    await see(page.getByRole('region', { name: 'Warnings' }), /schedule/i);

    const dataTransfer = await page.evaluateHandle(
      `(() => { const data = new DataTransfer(); data.items.add(new File([${JSON.stringify(theirs)}], 'main.yaml')); return data; })()`,
    );
    await page.getByText('witsy.json').dispatchEvent('drop', { dataTransfer });
    await see(page, 'Choose overwrite or copy.');
    await page.getByLabel('Import as a copy').check();
    await see(row(page, 'main-copy'), 'Will be created');
    await expectAccessible(page);
    await button(page, 'Import').click();
    await page.waitForURL('/workflows/main-copy');
    expect((await stored(s, 'main')).document.description).toBe('Ours');

    await page.goto('/import');
    await chooseFile(page, 'main.yaml', theirs);
    await page.getByLabel('Overwrite').check();
    await see(page, 'Will replace version 1');
    await button(page, 'Import').click();
    await page.waitForURL('/workflows/main');
    expect(await stored(s, 'main')).toMatchObject({
      version: 2,
      trusted: false,
      document: { description: 'Theirs' },
    });
  });
});

describe('settings', () => {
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
    expect(s.billing.callsOf('pay').map(({ headers }) => headers.authorization)).toEqual([
      'Bearer hush-hush',
    ]);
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
});
