import { readFile } from 'node:fs/promises';
import { useWorld } from '../support/world';
import { act, chooseFile, confirm, dialog, fill, goTo, loseReplyTo, row, stored, tabsOf } from './actions';
import { button, expectAccessible, see, useBrowser } from './browser';

const world = useWorld({ console: true });
const tabIn = tabsOf(world, useBrowser());

const steps = [{ id: 'one', set: { n: '1' } }];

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
  await page.getByText('This workspace has no model').waitFor({ state: 'detached' });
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
  await loseReplyTo(page, 'ImportDefinitions');
  await button(page, 'Import').click();
  await see(page, 'Trying again does nothing twice');
  await page.evaluate(`dispatchEvent(new Event('focus'))`);
  await expectAccessible(page);
  await button(page, 'Import').click();
  await page.waitForURL('/workflows/main-copy');
  await expect(stored(s, 'main-copy-2')).rejects.toThrow(/main-copy-2/);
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
