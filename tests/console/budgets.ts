import { costing, dear } from '../runs/completions/budgets';
import type { World } from '../support/world';
import { act, confirm, dialog, fill, goTo, row, stored, type tabsOf } from './actions';
import { button, expectAccessible, see } from './browser';
import { choose, field, open, pick, save, step } from './editing';

export function budgetTests(world: World, tabIn: ReturnType<typeof tabsOf>) {
  it('makes a config, puts it in a step, and sets, changes and deletes a budget for that workflow', async () => {
    const s = await world.scene({ model: () => costing(0.85), modelFields: dear });
    await s.define([{ steps: [{ id: 'ask', prompt: 'Refund up to ' }] }]);
    const page = await tabIn(s);

    await page.goto('/new/config?add=shop');
    await field(page, 'Value').fill('{"limit": 250, "url": "https://shop.example"}');
    await see(page, 'This is an object');
    await expectAccessible(page);
    await button(page, 'Create').click();
    await see(page, 'Nothing uses it yet');
    await expectAccessible(page);
    await goTo(page, 'Configs');
    await see(row(page, 'shop'), '"limit":250');
    await expectAccessible(page);

    await page.goto('/workflows/main/edit?step=workflow');
    await open(page, 1);
    await pick(step(page, 1), 'Insert variable', 'limit');
    await save(page, s);
    await s.ended(await s.start());
    expect(s.prompts).toEqual([expect.stringContaining('250')]);

    await goTo(page, 'Budgets');
    await button(page, 'New budget').click();
    await fill(dialog(page), { Name: 'refunds', 'Most to spend': '1' });
    await choose(field(page, 'Agents and workflows that share it'), 'main');
    await field(page, 'Name').click();
    await page.getByRole('listbox').waitFor({ state: 'hidden' });
    await expectAccessible(page);
    await confirm(page, 'Save');
    await see(row(page, 'refunds'), '$0.85 of $1.00 a month');
    await expectAccessible(page);

    await goTo(page, 'Usage');
    await see(row(page, 'refunds'), '85%');
    await expectAccessible(page);

    await goTo(page, 'Budgets');
    await act(page, 'refunds', 'Edit');
    await fill(dialog(page), { 'Most to spend': '2.5' });
    await expectAccessible(page);
    await confirm(page, 'Save');
    await see(row(page, 'refunds'), '$0.85 of $2.50 a month');
    expect((await stored(s, 'refunds', 'budget')).document).toMatchObject({ spendUsd: 2.5, of: ['main'] });

    await act(page, 'refunds', 'Delete');
    await expectAccessible(page);
    await confirm(page, 'Delete');
    await see(page, 'No budgets yet');
  });
}
