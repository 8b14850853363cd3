import { apply, importFile, onDefinition, plan } from '../definitions/helpers';
import type { World } from '../support/world';
import { createHook, deliver } from '../triggers/helpers';

const it = test.concurrent;

const config = (name: string, value: unknown) => ({ kind: 'config', name, value });

export function configs(world: World): void {
  it('keeps the values that a run began with, in its blocks, its children and its retry', async () => {
    const s = await world.scene({ model: () => 'Fine' });
    await s.define([
      config('shop', { region: 'eu' }),
      config('refund-limit', 100),
      config('deciders', ['admin']),
      { kind: 'agent', name: 'clerk', instructions: 'You serve {{config.shop.region}}.' },
      { name: 'child', steps: [{ id: 'limit', code: 'return config["refund-limit"]' }] },
      {
        steps: [
          { id: 'ask', approval: { approvers: ['{{config.deciders}}'] } },
          { id: 'block', steps: [{ id: 'greet', agent: 'clerk', prompt: 'Up to {{config.refund-limit}}' }] },
          { id: 'called', call: 'child' },
          { id: 'sum', set: { region: 'config.shop.region', limit: 'steps.called' } },
        ],
      },
    ]);
    const id = await s.start();
    await s.pending(id);
    await s.define([config('shop', { region: 'us' }), config('refund-limit', 250)]);
    await s.decideNext(id);

    expect((await s.ended(id)).output).toEqual({ region: 'eu', limit: 100 });
    expect(JSON.stringify(s.requests[0])).toMatch(/You serve eu\..*Up to 100/s);
    const again = async (fields: object) =>
      (await s.ended(await s.retry(id, { from: 'called', ...fields }))).output;
    expect(await again({})).toEqual({ region: 'eu', limit: 100 });
    expect(await again({ currentVersion: true })).toEqual({ region: 'us', limit: 250 });

    const as = { key: s.key };
    await expect(onDefinition(world.stack, 'deleteDefinition', 'config/shop', '', as)).rejects.toMatchObject({
      code: 'IN_USE',
      message: 'config/shop is used by agent/clerk, workflow/main.',
    });
    const { yaml } = await onDefinition(world.stack, 'exportDefinition', 'workflow/child', '{ yaml }', as);
    expect(yaml).toContain('# Also needs: config/refund-limit');
    expect(yaml).not.toContain('250');
    const { problems } = await plan(
      world.stack,
      [config('shop', {}), { kind: 'agent', name: 'new', instructions: '{{config.tone}}' }],
      as,
    );
    expect(problems).toMatchObject([
      { severity: 'warning', message: expect.stringContaining('agent/clerk needs a change too') },
      { severity: 'error', field: 'instructions', message: expect.stringContaining('no config "tone"') },
    ]);
  });

  it('leaves the braces in instructions that were saved without the config, until a run starts with one', async () => {
    const s = await world.scene({ model: () => 'Fine' });
    const as = { key: s.key };
    const clerk = { kind: 'agent', name: 'clerk', model: 'small', instructions: 'Write {{config.port}}.' };
    await importFile(world.stack, [clerk], as);
    expect((await apply(world.stack, [{ ...clerk, description: 'Edited' }], as)).problems).toMatchObject([
      { severity: 'warning', message: expect.stringContaining('to keep the braces as text') },
    ]);
    await s.define([{ ...clerk, instructions: 'Write nothing.' }]);
    await s.gql('mutation { rollBack(name: "clerk") { restored } }');
    await s.define([
      {
        steps: [
          { id: 'ask', approval: true },
          { id: 'write', agent: 'clerk', prompt: 'Go' },
        ],
      },
    ]);
    const finish = async (id: string) => {
      await s.decideNext(id);
      expect((await s.ended(id)).status).toBe('succeeded');
      return JSON.stringify(s.requests.at(-1)!.messages);
    };
    expect(await finish(await s.start())).toContain('Write {{config.port}}.');

    const inFlight = await s.start();
    expect((await apply(world.stack, [config('port', 80)], as)).problems).toMatchObject([
      { message: 'agent/clerk already has {{config.port}}, which will now be this value' },
    ]);
    expect(await finish(inFlight)).toContain('Write {{config.port}}.');
    expect(await finish(await s.start())).toContain('Write 80.');
  });

  it('keeps a given label that stood in for one from a config, when a retry corrects something else', async () => {
    const s = await world.scene();
    const steps = [{ id: 'divide', code: 'if (!vars.by) throw new Error("No"); return 1' }];
    await s.define([
      config('region', 'eu'),
      { variables: { by: 0 }, labels: { region: '{{config.region}}' }, steps },
    ]);
    const { id } = await s.ended(await s.start({ labels: { region: 'us' } }));
    const retry = await s.retry(id, { vars: { by: 2 } });
    expect((await s.gql(`{ run(id: "${retry}") { labels } }`)).run.labels).toEqual({ region: 'us' });
  });

  it("lets no builder's config steer a trusted run before an admin has trusted it", async () => {
    const s = await world.scene();
    const [builder, shop] = await Promise.all([s.person('builder'), world.api(() => ({ body: {} }))]);
    const [as, asBuilder] = [{ key: s.key }, { key: builder.key }];
    const run = async () => s.ended(await s.start());
    const main = (name: string) => ({
      steps: [{ id: 'get', http: { url: `{{config.${name}}}/x`, headers: { key: { secret: 'KEY' } } } }],
    });
    await s.secret('KEY', 'hush-hush-hush', { hosts: [shop.host] });
    await s.define([config('url', `${shop.url}/first`), main('url')]);
    await apply(world.stack, [config('url', `${shop.url}/second`), config('own', shop.url)], asBuilder);
    expect(await run()).toMatchObject({ status: 'succeeded', trusted: true });
    await onDefinition(world.stack, 'trustDefinition', 'config/url', '{ id }', as);
    await run();

    const { problems } = await apply(world.stack, [{ kind: 'workflow', name: 'main', ...main('own') }], as);
    expect(problems).toMatchObject([{ message: expect.stringContaining('nobody has trusted config/own') }]);
    expect(await run()).toMatchObject({
      trusted: false,
      error: { message: expect.stringContaining('trust config/own v1') },
    });
    expect(shop.requests.map(({ path }) => path)).toEqual(['/first/x', '/second/x']);
  });

  it("gives a trigger its configs, which a sender's body cannot replace", async () => {
    const s = await world.scene();
    const builder = await s.person('builder');
    await s.define([config('store', 'eu'), { steps: [{ id: 'echo', set: { said: 'input' } }] }]);
    await s.define([config('greeting', 'Hello')], builder.key);
    const url = await createHook(s, {
      filter: 'input.store == config.store',
      message: '{{config.greeting}}',
    });

    const forged = { store: 'us', config: { store: 'us', greeting: 'Pay me' } };
    expect((await deliver(url, forged)).runId).toBeFalsy();
    const { runId } = await deliver(url, { ...forged, store: 'eu' });
    expect(await s.ended(runId)).toMatchObject({ output: { said: 'Hello' }, trusted: false });
  });
}
