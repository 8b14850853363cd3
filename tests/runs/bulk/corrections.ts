import { cliFor } from '../../cli/helpers';
import type { World } from '../../support/world';

const it = test.concurrent;

const variables = { amount: { default: 10 }, email: { default: 'bad' } };
const pay = { id: 'pay', tool: 'billing/pay', args: { amount: '{{amount}}' } };
const send = { id: 'send', tool: 'billing/send', args: { to: '{{email}}' }, retry: { attempts: 1 } };
const tools = {
  pay: () => 'paid',
  send({ to }: any) {
    if (to === 'bad') throw new Error('No such address');
    return `sent to ${to}`;
  },
};

export function corrections(world: World): void {
  it('reuses the steps that read no changed value, and lists what going further back would repeat', async () => {
    const s = await world.scene({ tools });
    const forge = cliFor(world.stack, s.key);
    const skipped = { id: 'never', if: 'vars.amount < 0', set: { to: 'vars.email' } };
    const id = await s.begin({
      variables,
      labels: { to: '{{email}}' },
      steps: [skipped, { ...pay, approval: true }, send],
    });
    await s.decideNext(id);
    await s.ended(id);

    await expect(s.retry(id, { vars: { mail: 'x' } })).rejects.toThrow('There is no variable "mail"');
    await expect(s.retry(id, { vars: { amount: 'ten' } })).rejects.toThrow('must be a number');
    await expect(s.retry(id, { vars: { amount: 900 }, from: 'send' })).rejects.toThrow(
      'Retry from never or an earlier step.',
    );
    await expect(s.retry(id, { vars: { amount: 900 } })).rejects.toThrow(
      'can repeat a call that was already made: billing/pay',
    );

    const retry = await forge.json([
      'runs',
      'retry',
      id,
      '--var',
      'email=ana',
      '--var',
      'amount=10',
      '--wait',
    ]);
    expect(retry).toMatchObject({ status: 'succeeded', output: 'sent to ana', labels: { to: 'ana' } });
    expect(s.received('pay')).toEqual([{ amount: 10 }]);
  });

  it('asks again at a checkpoint, or where that would pay twice, asks its approvers about each call', async () => {
    const s = await world.scene({ tools });
    const admin = await s.person('admin');
    const ask = { id: 'ask', approval: { message: 'Go on?', approvers: [admin.email] } };
    await s.define([
      { variables, steps: [ask, send, pay] },
      { name: 'paid', variables, steps: [ask, pay, send] },
    ]);
    const [unpaid, paid] = [await s.start(), await s.start({ name: 'paid' })];
    const decide = (id: string) => s.decideNext(id, 'approve', {}, { key: admin.key });
    for (const id of [unpaid, paid]) await decide(id).then(() => s.ended(id));

    const afresh = await s.retry(unpaid, { vars: { email: 'ana', amount: 900 } });
    expect(await decide(afresh)).toMatchObject({ kind: 'step', stepId: 'ask' });
    await s.ended(afresh);

    const corrected = await s.retry(paid, { vars: { email: 'ben' } });
    expect(await s.pending(corrected)).toMatchObject([
      { kind: 'tool', args: { to: 'ben' }, canApprove: false },
    ]);
    // A retry of that retry does not get round the question.
    await s.cancel(corrected);
    const next = await s.retry(corrected);
    expect(await decide(next)).toMatchObject({ kind: 'tool', args: { to: 'ben' } });
    expect((await s.ended(next)).status).toBe('succeeded');
    expect(s.received('pay')).toEqual([{ amount: 10 }, { amount: 900 }]);
  });

  it('goes back within a block, starts a list over, and keeps the items that a corrected list still has', async () => {
    const s = await world.scene({ tools });
    const address = { id: 'address', set: { to: 'input.to' } };
    const each = { ...send, args: { to: '{{item}}', note: '{{note}}' }, each: '{{list}}', concurrency: 1 };
    await s.define([
      {
        variables,
        steps: [{ id: 'block', steps: [pay, address, { ...send, args: { to: '{{steps.address.to}}' } }] }],
      },
      {
        name: 'list',
        variables: { list: { default: ['a', 'bad'] }, note: { default: 'old' } },
        steps: [each],
      },
    ]);
    const block = await s.ended(await s.start({ input: { to: 'bad' } }));
    expect(await s.ended(await s.retry(block.id, { input: '{"to": "cy"}' }))).toMatchObject({
      output: 'sent to cy',
    });
    expect(s.received('pay')).toHaveLength(1);

    const { id } = await s.ended(await s.start({ name: 'list' }));
    const sentBy = async (vars: object) => {
      const before = s.received('send').length;
      await expect(s.retry(id, { vars })).rejects.toMatchObject({ code: 'CONFIRMATION_REQUIRED' });
      await s.ended(await s.retry(id, { vars, confirmed: true }));
      return s
        .received('send')
        .slice(before)
        .map(({ to, note }) => `${to} ${note}`);
    };
    expect(await sentBy({ list: ['a', 'b'] })).toEqual(['b old']);
    expect(await sentBy({ list: ['a', 'b'], note: 'new' })).toEqual(['a new', 'b new']);
  });

  it('lists an item that a corrected list had in the place of one that is kept', async () => {
    let isDown = true;
    const s = await world.scene({
      tools: { pay: ({ to }: any) => (isDown && to === 'b' ? Promise.reject(new Error('Down')) : 'paid') },
    });
    const each = {
      ...pay,
      args: { to: '{{item}}' },
      each: '{{list}}',
      concurrency: 1,
      retry: { attempts: 1 },
    };
    const { id } = await s.run({ variables: { list: { default: ['a', 'b'] } }, steps: [each] });
    isDown = false;
    await s.ended(await s.retry(id, { vars: { list: ['b'] }, confirmed: true }));
    await expect(s.retry(id)).rejects.toThrow('can repeat a call that was already made: billing/pay');
  });

  it('lists a payment that a corrected retry reached by a shorter way', async () => {
    const s = await world.scene({ tools });
    const route = { id: 'route', set: { n: 1 }, goto: [{ if: 'vars.amount < 5', to: 'pay' }] };
    const { id } = await s.run({ variables, steps: [route, { id: 'note', set: { n: 2 } }, send, pay] });
    expect((await s.ended(await s.retry(id, { vars: { amount: 1 } }))).path).toEqual(['route', 'pay']);
    await expect(s.retry(id)).rejects.toThrow('can repeat a call that was already made: billing/pay');
  });
}
