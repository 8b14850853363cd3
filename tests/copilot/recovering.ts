import { Bulk } from '../support/bulk';
import { until } from '../support/until';
import { never, type World } from '../support/world';
import { call, Forge, notesOf, tableOf } from './forge';

export function recovering(world: World): void {
  test.concurrent(
    'retries many runs, corrects one and answers unknown outcomes, each after a review',
    async () => {
      let isDown = true;
      const s = await world.scene({
        tools: {
          ship: ({ to }: any) => (isDown ? Promise.reject(new Error('Down')) : `shipped to ${to}`),
          pay: never,
        },
      });
      const ship = { id: 'ship', tool: 'billing/ship', args: { to: '{{to}}' }, retry: { attempts: 1 } };
      await s.define([
        { variables: { to: { default: 'Oslo' } }, steps: [ship] },
        { name: 'payment', steps: [{ id: 'pay', tool: 'billing/pay', args: { sum: 12 } }] },
      ]);
      const payment = await s.start({ name: 'payment' });
      const [one, two] = [await s.ended(await s.start()), await s.ended(await s.start())];
      isDown = false;
      await until(() => s.received('pay').length === 1);
      await s.billing.restart();
      const forge = new Forge(world, s);

      const correction = await forge.review(call('retry_run', { id: one.id, vars: { to: 'Bergen' } }));
      expect(tableOf(correction)).toEqual({ to: ['Oslo', 'Bergen'] });
      const { card } = await forge.allow(correction);
      expect((await s.ended(card.path.split('/').at(-1))).output).toBe('shipped to Bergen');

      const [told] = await forge.ask([call('preview_bulk_operation', { action: 'retry', of: 'main' })]);
      const bulk = new Bulk(s, JSON.parse(told!).id);
      await bulk.when(({ status }) => status === 'ready');
      const start = await forge.review(call('start_bulk_operation', { id: bulk.id }));
      expect([start.review.summary, (await bulk.read()).status]).toEqual(['Retry 1 run', 'ready']);
      await forge.allow(start);
      await bulk.when(({ counts }) => counts.retriesSucceeded === 1);
      expect(await bulk.runs()).toMatchObject([{ runId: two.id }]);

      const [question] = await s.pending(payment);
      const [listed] = await forge.ask([call('list_unknown_outcomes')]);
      expect(JSON.parse(listed!).causes).toMatchObject([{ total: 1, questions: [{ id: question.id }] }]);
      const again = await forge.review(
        call('answer_unknown_outcomes', { ids: [question.id], answer: 'callAgain' }),
      );
      expect([notesOf(again), JSON.stringify(again.review.facts)]).toEqual([
        expect.stringContaining('will happen twice'),
        expect.stringContaining('billing/pay'),
      ]);
      await s.decide(again.id, 'reject');
      await forge.told(again.runId);
      expect((await s.approval(question.id)).status).toBe('pending');
      await forge.does(call('answer_unknown_outcomes', { ids: [question.id], answer: 'takeAsDone' }));
      expect((await s.ended(payment)).status).toBe('succeeded');
      expect(await s.approval(question.id)).toMatchObject({
        status: 'takenAsDone',
        decidedBy: { name: 'operator' },
      });
    },
  );
}
