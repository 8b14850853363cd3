import type { World } from '../support/world';
import { type Open, problemOf } from './actions';
import { button, expectAccessible, group, see } from './browser';

const tools = { pay: ({ amount }: any) => `paid ${amount}` };

export function decides(world: World, open: Open): void {
  it('asks for values in real fields, with each problem beside its own, on a phone', async () => {
    const s = await world.scene();
    const email = { type: 'string', format: 'email' };
    const properties = {
      limit: { type: 'integer', title: 'Credit limit', maximum: 5000 },
      terms: { enum: ['net 30', 'net 60'], default: 'net 30' },
      prepaid: { type: 'boolean' },
      review: { type: 'string', format: 'date' },
      regions: { type: 'array', items: { enum: ['EU', 'US'] } },
      contacts: { type: 'array', items: { properties: { email }, required: ['email'] } },
      note: { type: 'string', default: 'one\r\ntwo' },
    };
    const id = await s.begin({
      steps: [{ id: 'ask', approval: { form: { properties, required: ['limit'] } } }],
    });
    const page = await open(s, `/inbox/${(await s.pending(id))[0].id}`, { phone: true });
    const field = (name: string) => page.getByRole('textbox', { name });

    await button(page, 'Approve').click();
    await see(page, 'This needs a value.');
    await field('Credit limit').fill('9000');
    await page.getByLabel('prepaid').check();
    await page.getByLabel('review').fill('2030-01-31');
    await page.getByLabel('US', { exact: true }).check();
    await button(page, 'Add to contacts').click();
    await field('email').fill('nobody');
    await button(page, 'Approve').click();
    await see(page, 'at most');
    expect(await problemOf(field('Credit limit'))).toBe('This must be at most 5000.');
    expect(await problemOf(field('email'))).toBe('This must be an email address.');
    await expectAccessible(page);

    await field('Credit limit').fill('4000');
    await field('email').fill('accounts@example.test');
    await button(page, 'Approve').click();
    await see(group(group(page, 'Values given'), 'Credit limit'), '4000');
    expect((await s.ended(id)).output.values).toEqual({
      limit: 4000,
      terms: 'net 30',
      prepaid: true,
      review: '2030-01-31',
      regions: ['US'],
      contacts: [{ email: 'accounts@example.test' }],
      note: 'one\r\ntwo',
    });
  });

  it("shows each item of a fan-out's one question, and decides many at once", async () => {
    const s = await world.scene({ tools });
    const pay = { id: 'pay', tool: 'billing/pay', args: { amount: '{{item}}' }, approval: true };
    const form = { properties: { limit: { type: 'number' } }, required: ['limit'] };
    const many = await s.begin({ steps: [{ ...pay, each: [1, 2, 3, 4, 5] }] });
    const one = await s.begin({ steps: [{ ...pay, args: { amount: 9 } }] });
    const asking = await s.begin({ steps: [{ id: 'ask', approval: { message: 'Set a limit', form } }] });
    const [[question]] = await Promise.all([s.pending(many), s.pending(one), s.pending(asking)]);
    const page = await open(s, `/inbox/${question.id}`);
    const card = page.getByRole('article');
    await see(card, 'What will happen, for each of 5 items');
    await button(card, 'Show more (2 items left)').click();
    await see(group(card, 'Item 5'), 'amount: 5');

    await page.getByLabel('Select all').check();
    await button(page, 'Approve 3').click();
    const dialog = page.getByRole('dialog');
    await see(dialog, 'What will happen, for each of 5 items');
    await see(group(dialog, 'Arguments'), 'amount: 9');
    await expectAccessible(page);
    await button(page, 'Approve 3 requests').click();
    await see(dialog, '2 requests approved.');
    await see(dialog, /Not decided: Set a limit.*limit/);
    await Promise.all([s.ended(many), s.ended(one)]);
    expect(
      s
        .received('pay')
        .map(({ amount }) => amount)
        .sort(),
    ).toEqual([1, 2, 3, 4, 5, 9]);
    expect(await s.status(asking)).toBe('waiting');
  });
}
