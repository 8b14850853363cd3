import { cliFor } from '../../cli/helpers';
import { Bulk } from '../../support/bulk';
import { connectToMcp } from '../../support/mcp-client';
import type { World } from '../../support/world';
import { openShop } from './shop';

const it = test.concurrent;

export function askingFirst(world: World): void {
  it('goes on with the output of a payment that went through, also in a called run, after its approval', async () => {
    const bank = await world.api(() => ({ status: 500, body: 'Lost' }));
    const s = await world.scene();
    const forge = cliFor(world.stack, s.key);
    const http = { method: 'POST', url: `${bank.url}/pay?sum={{sum}}` };
    const variables = { sum: { default: 10 } };
    await s.define([
      { name: 'payment', variables, steps: [{ id: 'pay', http, approval: true, retry: { attempts: 1 } }] },
      {
        variables,
        steps: [
          { id: 'paid', call: 'payment', vars: { sum: '{{sum}}' }, retry: { attempts: 1 } },
          { id: 'end', set: { receipt: 'steps.paid.body.receipt' } },
        ],
      },
    ]);
    const id = await s.start();
    await s.decideNext(id);
    await s.ended(id);
    const questionOf = async (retry: string) => {
      expect(await s.decideNext(retry)).toMatchObject({ kind: 'step' });
      return (await s.pending(retry))[0];
    };

    // With another sum it may be the same payment all the same.
    const corrected = await s.retry(id, { askFirst: true, confirmed: true, vars: { sum: 11 } });
    expect(await questionOf(corrected)).toMatchObject({
      kind: 'unknownOutcome',
      message: expect.stringContaining('This call has not been sent.'),
    });
    await s.cancel(corrected);
    await expect(s.retry(corrected)).rejects.toThrow('can repeat a call that was already made');

    const retry = (await forge.json(['runs', 'retry', id, '--ask-first'])).id;
    const question = await questionOf(retry);
    expect(question.message).toContain('sent this very call');
    await s.decide(question.id, 'takeAsDone', { output: { body: { receipt: 'r_81' } } });
    expect(await s.ended(retry)).toMatchObject({ status: 'succeeded', output: { receipt: 'r_81' } });
    expect(bank.requests).toHaveLength(1);
  });

  it('takes the held-back runs of a bulk retry, and over /mcp is the only way to retry them', async () => {
    const shop = await openShop(world, (order) => order > 2);
    const { s } = shop;
    const [one, two, paid, unpaid] = await shop.order([1, 2, 3, 4]);
    shop.state.isDown = false;
    const mcp = await connectToMcp(world.stack, s.key);
    const preview = async () => {
      const bulk = new Bulk(s, (await mcp.call('preview_bulk_operation', { action: 'retry' })).id);
      await bulk.when(({ status }) => status === 'ready');
      return bulk;
    };
    try {
      expect((await s.ended((await mcp.call('retry_run', { id: one })).id)).status).toBe('succeeded');
      await expect(mcp.call('retry_run', { id: paid })).rejects.toThrow('CONFIRMATION_REQUIRED');

      const { id } = await preview();
      await expect(mcp.call('start_bulk_operation', { id, acceptSideEffects: true })).rejects.toThrow(
        'acceptSideEffects',
      );
      expect(await mcp.call('stop_bulk_operation', { id })).toMatchObject({ status: 'stopped' });
      await expect(mcp.call('start_bulk_operation', { id })).rejects.toThrow('Make a new preview.');

      const bulk = await preview();
      await mcp.call('start_bulk_operation', { id: bulk.id, askFirst: true });
      await bulk.when(({ status }) => status === 'finished');
      const retries = await bulk.runs('done');
      expect(retries.map(({ runId }) => runId)).toEqual([two, paid, unpaid]);
      await s.decideNext(retries[1].retryId, 'takeAsDone');
      await s.decideNext(retries[2].retryId, 'approve');
      await bulk.when(({ counts }) => counts.retriesSucceeded === 3);
      expect(shop.received('/pay')).toEqual([1, 2, 3, 4, 4]);
    } finally {
      await mcp.close();
    }
  });
}
