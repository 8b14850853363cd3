import { useWorld } from '../support/world';
import { act, confirm, dialog, fill, goTo, item, row, tabsOf } from './actions';
import { button, expectAccessible, see, useBrowser } from './browser';

const world = useWorld({ console: true });
const tabIn = tabsOf(world, useBrowser());

const steps = [{ id: 'one', set: { n: '1' } }];

it('follows the last run, remembers its view in another browser, and duplicates and deletes', async () => {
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

it('offers a viewer, a member and a builder only what each may do', async () => {
  const s = await world.scene({ tools: { pay: () => 'paid' } });
  await s.define([{ steps }]);
  const everyones = [
    'Workspace',
    'Members',
    'Groups',
    'Away',
    'API keys',
    'Profile',
    'Configs',
    'Usage',
    'Triggers',
    'Mailboxes',
    'Embeds',
  ];
  const expected = {
    viewer: { run: 0, create: 0, menu: ['Export'], settings: everyones },
    member: { run: 1, create: 0, menu: ['Export'], settings: everyones },
    builder: {
      run: 1,
      create: 2,
      menu: ['Edit', 'Export', 'Duplicate'],
      settings: everyones.toSpliced(
        everyones.indexOf('Triggers'),
        0,
        'Models',
        'MCP servers',
        'APIs',
        'Databases',
        'Runtimes',
        'Mail',
      ),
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
