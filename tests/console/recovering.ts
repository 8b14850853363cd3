import type { Page } from 'playwright-core';
import type { Scene } from '../support/scene';
import { until } from '../support/until';
import { never, type World } from '../support/world';
import { button, expectAccessible, see, seeRunStatus } from './browser';

export function recoversRuns(world: World, tabIn: (s: Scene) => Promise<Page>): void {
  it('corrects one run, retries the rest after a preview, and answers unknown outcomes together', async () => {
    let isDown = true;
    const s = await world.scene({
      tools: {
        ship: ({ order }: any) =>
          isDown ? Promise.reject(new Error('The depot is closed')) : `shipped ${order}`,
        pay: never,
      },
    });
    const args = { order: '{{order}}' };
    const variables = { order: { type: 'number' } };
    const labels = { order: '{{order}}' };
    await s.define([
      { variables, labels, steps: [{ id: 'ship', tool: 'billing/ship', args, retry: { attempts: 1 } }] },
      {
        name: 'payment',
        variables,
        labels,
        steps: [{ id: 'pay', tool: 'billing/pay', args }],
      },
    ]);
    const start = (name: string, orders: number[]) =>
      Promise.all(orders.map((order) => s.start({ name, vars: { order } })));
    const [payments, shipments] = [
      await start('payment', [2001, 2002, 2003]),
      await start('main', [1, 1002, 1003]),
    ];
    for (const id of shipments) await s.ended(id);
    isDown = false;
    await until(() => s.received('pay').length === 3);
    await s.billing.restart();

    const page = await tabIn(s);
    await page.goto(`/runs/${shipments[0]}`);
    await button(page, 'Retry').click();
    await page.getByLabel('Correct its values').check();
    await page.getByRole('textbox', { name: 'order' }).fill('1001');
    await expectAccessible(page);
    await button(page, 'Start the retry').click();
    await seeRunStatus(page, 'Succeeded');
    await see(page, 'shipped 1001');

    const [[failing], [first]] = [
      await s.pending(payments[0]!),
      await s.pending(payments[1]!),
      await s.pending(payments[2]!),
    ];
    await s.decide(failing.id, 'reject');
    await s.ended(payments[0]!);
    await page.getByRole('link', { name: 'Runs', exact: true }).first().click();
    await button(page, 'Many at once').click();
    await page.getByRole('menuitem', { name: 'Retry all that match…' }).click();
    await see(page, '2 runs can be retried without repeating a side effect. 1 could repeat a call');
    await see(page.getByRole('table', { name: 'Could repeat a call' }), 'billing/pay');
    await expectAccessible(page);
    await button(page, 'Retry 2 runs').click();
    await see(page, 'Of the retries, 2 succeeded.');
    await see(page, 'It held back 1 run');

    await page.getByRole('link', { name: 'Runs', exact: true }).first().click();
    await page.getByText('Failures', { exact: true }).click();
    await see(page, '1 open');
    await button(page, 'Retry all').click();
    await see(page, '0 runs can be retried without repeating a side effect. 1 could');

    await page.getByLabel('Retry the other 1 too, and ask before each such call').check();
    await button(page, 'Retry 1 run').click();
    await see(page, 'Retried 1 of 1 run');
    const { retriedBy } = (await s.gql(`{ run(id: "${payments[0]}") { retriedBy } }`)).run;
    await s.pending(retriedBy);
    await s.cancel(retriedBy);
    await page.goto(`/runs/${retriedBy}`);
    await button(page, 'Retry').click();
    await page.getByLabel('Ask before each of these').check();
    await expectAccessible(page);
    await button(page, 'Start the retry').click();
    await see(page, 'An earlier try of this run sent this very call');

    await page.goto(`/inbox/${first.id}`);
    await button(page, 'Answer them together').click();
    await page.getByRole('radio', { name: 'Take as done' }).check();
    await expectAccessible(page);
    await button(page, 'Answer 2 questions').click();
    await see(page, '2 requests taken as done.');
    for (const id of payments.slice(1)) expect((await s.ended(id)).status).toBe('succeeded');
    expect(s.received('pay')).toHaveLength(3);
  });
}
