import { until } from '../support/until';
import type { World } from '../support/world';
import { act, confirm, dialog, fill, goTo, loseReplyTo, row, stored, type tabsOf } from './actions';
import { button, expectAccessible, see } from './browser';
import { choose } from './editing';

export function groupTests(world: World, tabIn: ReturnType<typeof tabsOf>) {
  it('makes a group, names it in a workflow, and has a reassigned approval decided by a stand-in', async () => {
    const s = await world.scene();
    const [ada, bob] = await Promise.all([s.person('member', 'ada'), s.person('member', 'bob')]);
    await s.define([{ steps: [{ id: 'ask', approval: { message: 'Refund $40 for order 1001?' } }] }]);
    const page = await tabIn(s);
    const picker = (name: string) => page.getByRole('combobox', { name, exact: true });
    const pick = async (name: string, option: string) => {
      await choose(picker(name), option);
      await picker(name).blur();
      await page.getByRole('listbox').waitFor({ state: 'hidden' });
    };

    await page.goto('/settings/groups?add=finance');
    await pick('Members', ada.email);
    await fill(dialog(page), {
      Description: 'Signs off refunds',
      'Group at the sign-on provider': 'fin-team',
    });
    await expectAccessible(page);
    await confirm(page, 'Save');
    await see(row(page, 'finance'), ada.name);
    await expectAccessible(page);

    await goTo(page, 'Away');
    await button(page, 'Plan an absence').click();
    await pick('Who is away', ada.email);
    await pick('Stand-in', bob.email);
    await fill(dialog(page), { 'Last day': '2020-01-01' });
    await button(dialog(page), 'Save').click();
    await see(dialog(page), 'would be over already');
    await expectAccessible(page);
    await fill(dialog(page), {
      'Last day': new Date(Date.now() + 7 * 24 * 3600_000).toISOString().slice(0, 10),
    });
    await confirm(page, 'Save');
    await see(row(page, ada.name), bob.name);
    await expectAccessible(page);

    const [{ id }] = await s.pending(await s.start());
    await page.goto(`/inbox/${id}`);
    await button(page, 'Reassign').click();
    await picker('To').fill('fin');
    await pick('To', 'group:finance');
    await fill(dialog(page), { Comment: 'Yours to judge' });
    await expectAccessible(page);
    await loseReplyTo(page, 'Reassign');
    await button(dialog(page), 'Reassign').click();
    await see(page, 'Waiting for the group finance.');

    await page.goto('/workflows/main/edit?step=general');
    await pick('Who may run it', 'group:finance');
    await expectAccessible(page);
    await button(page, 'Publish').click();
    await until(async () => (await stored(s)).version === 2);
    expect((await stored(s)).document.runnableBy).toEqual(['group:finance']);

    const his = await tabIn(s, bob);
    await his.goto(`/inbox/${id}`);
    await see(his, `You decide for ${ada.name}, who is away.`);
    await see(his, 'Yours to judge');
    await expectAccessible(his);
    await button(his, 'Approve').click();
    await see(his, `Approved by ${bob.name} for ${ada.name}`);
    await his.goto('/workflows/main');
    await see(his, 'Only the group finance may run main.');
    expect(await button(his, 'Run').count()).toBe(0);
    await expectAccessible(his);

    await page.goto('/settings/groups');
    await act(page, 'finance', 'Delete');
    await button(dialog(page), 'Delete').click();
    await see(dialog(page), 'group/finance is used by workflow/main');
  });
}
