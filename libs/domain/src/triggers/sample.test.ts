import { sampleDelivery } from './sample';

it.each<[string, unknown]>([
  ['input.status == "firing"', { status: 'firing' }],
  ['input.a.n > 3 && 2.5 > input.b && input.c != 0', { a: { n: 4 }, b: 1.5, c: 1 }],
  [
    'input.action in ["opened", "closed"] && !input.draft && input.open',
    { action: 'opened', draft: false, open: true },
  ],
  [
    'has(input.id) && input.ref.startsWith("refs/") && input.who != "bot"',
    { id: '…', ref: 'refs/', who: '…' },
  ],
  ['input.alerts.exists(a, a.level == "high")', { alerts: [{ level: 'high' }] }],
  ['"bug" in input.labels', { labels: ['bug'] }],
  ['vars.env == "prod" && vars.limit == 5', { env: 'prod', limit: 5 }],
])('makes a body that passes %s', (filter, body) => {
  expect(sampleDelivery({ filter }, {}, { env: 'test' })).toEqual({ body, passes: true });
});

it('keeps the variables, adds what the message reads, and says when it cannot pass', () => {
  const webhook = { filter: 'input.a + input.b == 3', message: '{{input.items[1].title}} {{order}}' };
  expect(sampleDelivery(webhook, { order: 1 }, {})).toEqual({
    body: { order: 1, items: [{ title: '…' }, { title: '…' }], a: '…', b: '…' },
    passes: false,
  });
});

it('puts what is read of the headers there, and not in the body', () => {
  const webhook = {
    filter: 'headers["x-github-event"] == "push" && input.forced',
    message: '{{headers.x-id}}',
  };
  expect(sampleDelivery(webhook, {}, {})).toEqual({
    body: { forced: true },
    headers: { 'x-github-event': 'push', 'x-id': '…' },
    passes: true,
  });
});

it.each<[string, unknown, boolean]>([
  ['input.amount > config.shop.limit && input.env == config.env', { amount: 101, env: 'live' }, true],
  ['input.region in config.shop.regions && input.plan in config.plans', { region: 'eu', plan: 'gold' }, true],
  ['config.shop.open && config.env == "live"', {}, true],
  ['config.env == "staging" && input.ok', { ok: true }, false],
])('reads the configs, and puts none in the body, for %s', (filter, body, passes) => {
  const config = { env: 'live', plans: { gold: 1 }, shop: { limit: 100, regions: ['eu', 'us'], open: true } };
  expect(sampleDelivery({ filter }, {}, {}, config)).toEqual({ body, passes });
});
