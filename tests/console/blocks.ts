import type { Page } from 'playwright-core';
import type { Scene } from '../support/scene';
import type { World } from '../support/world';
import { box, confirm, dialog, link } from './actions';
import { button, expectAccessible, group, see, seeRunStatus } from './browser';
import { addStep, choose, field, open, pick, save, step } from './editing';

type TabIn = (s: Scene) => Promise<Page>;

export function editsBlocks(world: World, tabIn: TabIn): void {
  it('builds branches, a condition, an undo and a final step without YAML', async () => {
    const s = await world.scene({ tools: { remove: () => 'gone' } });
    await s.define([
      {
        steps: [
          { id: 'look', set: { n: 1 } },
          { id: 'rest', wait: '1s' },
        ],
      },
    ]);
    const page = await tabIn(s);
    const addTo = async (list: string) => {
      await button(page, `Add to ${list}`).click();
      await dialog(page)
        .getByRole('button', { name: /^Wait / })
        .click();
    };
    await page.goto('/workflows/main/edit?step=workflow');
    await addStep(page, 'Parallel');
    await field(step(page, 3), 'Name of branch 1').fill('mail');
    await step(page, 3)
      .getByRole('checkbox', { name: /first to succeed/ })
      .check();
    await addTo('the branch mail of step 3');
    await pick(step(page, 4), 'Flow control', 'Run only if…');
    await field(step(page, 4), 'Run only if').fill('steps.look.n > 0');
    await pick(step(page, 4), 'Flow control', 'Undo it if the run fails');
    await choose(field(group(page, 'Undo'), 'Tool'), 'remove');
    await button(page, 'Publish').click();
    await see(step(page, 3), 'Cannot be empty');
    await open(page, 4);
    await expectAccessible(page);

    await open(page, 2);
    await pick(step(page, 2), 'More for step 2', 'Move into…');
    await dialog(page)
      .getByLabel('To the end of')
      .selectOption({ label: 'The branch second_branch of step 3' });
    await confirm(page, 'Move');
    await see(page, 'Step 2 is now step 4.');
    await addTo('the final steps');

    const mail = [{ id: 'wait', if: 'steps.look.n > 0', wait: '1h', undo: { tool: 'billing/remove' } }];
    expect(await save(page, s)).toMatchObject({
      steps: [{ id: 'look' }, { first: true, parallel: { mail, second_branch: [{ id: 'rest' }] } }],
      finally: [{ id: 'wait_2', wait: '1h' }],
    });
  });
}

export function showsBlocks(world: World, tabIn: TabIn): void {
  it('shows branches within their run, on the canvas too, and undoes them on a stop that asks for it', async () => {
    const s = await world.scene({ tools: { make: () => ({ id: 'm-7' }), remove: () => 'gone' } });
    const undo = { tool: 'billing/remove', args: { id: '{{output.id}}' } };
    const parallel = {
      mail: [
        { id: 'mailbox', tool: 'billing/make', undo },
        { id: 'alias', if: 'false', tool: 'billing/make' },
      ],
      crm: [
        {
          id: 'roles',
          each: ['sales'],
          steps: [
            { id: 'ask', approval: true, onError: 'note' },
            { id: 'note', set: { n: 1 } },
          ],
        },
      ],
    };
    const id = await s.begin({
      steps: [
        { id: 'look', set: { n: 1 }, goto: { to: 'done', if: 'false' } },
        { id: 'accounts', parallel },
        { id: 'done', set: { n: 2 } },
      ],
      finally: [{ id: 'ticket', set: { status: 'run.status' } }],
    });
    const [asked] = await s.pending(id);
    const page = await tabIn(s);

    await page.goto(`/runs/${asked.runId}`);
    await page.waitForURL(new RegExp(`/runs/${id}\\?.*part=`));
    await see(group(page, 'Visit 1'), 'Step 6 · ask');
    await link(page, 'roles, item 1').click();
    await link(page, 'accounts').click();
    await see(group(page, 'Branch mail'), 'Step 4 · alias');
    await see(group(page, 'Branch crm'), 'Waiting');
    await expectAccessible(page);

    await button(page, 'Stop').click();
    await dialog(page)
      .getByRole('checkbox', { name: /^Undo the steps/ })
      .check();
    await confirm(page, 'Stop the run');
    await seeRunStatus(page, 'Cancelled');
    const cleanup = page.getByRole('region', { name: 'Undo and finally' });
    await see(cleanup, 'Step 9 · ticket');
    await see(group(page, 'Branch mail'), 'Undone');
    await cleanup.getByRole('link', { name: /Undo step 3 · mailbox/ }).click();
    await see(group(page, 'Visit 1'), 'm-7');

    await page.goto(`/runs/${id}?view=canvas`);
    await box(page, /^3\. mailbox/).click();
    await see(page.getByRole('region', { name: 'Step 3 · mailbox' }), 'In the branch mail of');
    const [left, right] = await Promise.all(
      [/^3\. mailbox/, /^5\. roles/].map((name) => box(page, name).boundingBox()),
    );
    expect([left!.y, left!.x + left!.width < right!.x]).toEqual([right!.y, true]);
    await expectAccessible(page);
    await button(page, 'Close the step').click();
    await button(page, 'Show all the steps').click();
    await button(page, 'Fold step 2').click();
    await box(page, /^3\. mailbox/).waitFor({ state: 'detached' });
  });
}
