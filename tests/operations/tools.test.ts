import type { Reply } from '../support/http-server';
import { useWorld } from '../support/world';

const world = useWorld({ env: { FORGE_OUTBOUND_ALLOW: '127.0.0.1' } });
const it = test.concurrent;

const html = (body: string | Buffer, type = 'text/html'): Reply => ({
  headers: { 'content-type': type },
  body,
});
const step = (tool: string, args: object, id = 'call') => ({ id, tool, args });

async function fetched(reply: Reply, args: object = {}) {
  const [s, site] = await Promise.all([world.scene(), world.api(() => reply)]);
  return {
    s,
    site,
    run: await s.run({ steps: [step('web/fetch', { url: `${site.url}/docs/page`, ...args })] }),
  };
}

describe('web/fetch', () => {
  const article = `<title>Kettles</title><nav><a href="/">Home</a></nav><script>track()</script><article>
    ${'<p>A kettle boils water, and does so quickly, which is why most kitchens have one of them. '.repeat(2).concat('And so on. '.repeat(20)).repeat(5)}
    <p>Pay <span style="text-decoration:line-through">40</span>25<sup><a href="#n">2</a></sup> for 10<sup>6</sup> <input type=checkbox checked>
    <p>See <a href="../prices?a=1">the prices</a>. <iframe src="/rates" title="Rates"></iframe><iframe src="/count" height=0></iframe>
    <table><tr><th>Model<th>Watts<tr><td>A|1<td>2000</table></article><footer>Imprint</footer>`;

  it('gives an article as Markdown, with its tables and absolute links', async () => {
    const { run, site } = await fetched(html(article));
    expect(run.output).toMatch(/^# Kettles\n\nA kettle boils/);
    expect(run.output).toContain(`[the prices](${site.url}/prices?a=1)`);
    expect(run.output).toContain('| Model | Watts |\n| --- | --- |\n| A\\|1 | 2000 |');
    expect(run.output).toContain('Pay ~~40~~25[^2] for 10^6 ☒');
    expect(run.output).toContain(`[Embedded, and not read: Rates](${site.url}/rates)`);
    expect(run.output).not.toMatch(/Home|Imprint|track|count/);
    expect((await fetched(html(article), { full: true })).run.output).toMatch(/Home.*Imprint/s);
  });

  it.each([
    ['a page that is no article', html('All <b>up</b>'), 'All **up**'],
    ["the header's charset", html(Buffer.from([0x80, 0xe9]), 'text/html; charset=iso-8859-1'), '€é'],
    ["the meta tag's charset", html(Buffer.from('<meta charset="shift_jis">\x93\x8c', 'latin1')), '東'],
    ['JSON', { body: { rows: ['x'.repeat(30_000)] } }, { rows: ['x'.repeat(30_000)] }],
    ['text', { body: '<b>*as is*</b>' }, '<b>*as is*</b>'],
    [
      'a file',
      html('%PDF', 'application/pdf'),
      { mediaType: 'application/pdf', size: 4, files: ['page.pdf'] },
    ],
  ])('reads %s', async (_what, reply, output) => {
    expect((await fetched(reply)).run).toMatchObject({ error: null, output });
  });

  it.each([
    [{ status: 404, body: 'No such page' }, 'It answered 404: No such page'],
    [html('<script>draw()</script>'), 'It has no text'],
    [html(`${'<div>'.repeat(10_000)}x`), 'nested too deeply'],
  ])('says why a page cannot be read (%#)', async (reply, message) => {
    const { run } = await fetched(reply);
    expect(run.error).toEqual({ code: 'tool_error', message: expect.stringContaining(message) });
  });

  it('lets a model page, and tells it of a site that is down or private', async () => {
    const inside = await world.api(() => ({ body: 'private' }), '127.0.0.2');
    const site = await world.api(({ path }, response) => {
      if (path === '/down') return void response.destroy();
      if (path === '/inside') return { status: 302, headers: { location: inside.url } };
      return { body: `${'a'.repeat(20_000)}the end` };
    });
    const calls = [
      { url: site.url },
      { url: site.url, offset: 20_000 },
      { url: `${site.url}/down` },
      { url: `${site.url}/inside` },
    ];
    const s = await world.scene({
      model: ({ toolResults }) =>
        toolResults[0] ? 'done' : { toolCalls: calls.map((args) => ({ name: 'web/fetch', args })) },
    });
    expect(await s.run({ kind: 'agent', tools: ['web/*'] })).toMatchObject({ output: 'done' });
    expect(s.requests[1]!.toolResults).toEqual([
      expect.stringMatching(/^a{20000}\n\n.*call again with offset 20000\.\]$/),
      'the end',
      expect.stringContaining('No answer came from'),
      expect.stringContaining('FORGE_OUTBOUND_ALLOW'),
    ]);
    expect(inside.requests).toEqual([]);
  });
});

it('web/search is not offered until it is configured, and a step says what to set', async () => {
  const s = await world.scene();
  const steps = [
    { id: 'ask', prompt: 'hi', tools: ['web/search', 'web/fetch'] },
    step('web/search', { query: 'x' }),
  ];
  expect((await s.run({ steps })).error.message).toContain('FORGE_SEARXNG_URL or BRAVE_SEARCH_API_KEY');
  expect(s.requests[0]!.tools).toEqual([expect.stringMatching(/fetch/)]);
});

describe('chart/render', () => {
  const encoding = { x: { field: 'shop' }, y: { field: 'usd', type: 'quantitative' } };
  const bars = { data: { values: [{ shop: '<A&B>\u0001', usd: 3 }] }, mark: 'bar', encoding };

  it('draws a spec given as an object or as text, with expressions and inline CSV', async () => {
    const s = await world.scene();
    const data = { values: 'shop,cents\nNorth,700', format: { type: 'csv' } };
    const text = JSON.stringify({
      ...bars,
      data,
      transform: [{ calculate: 'datum.cents / 100', as: 'usd' }],
    });
    const run = await s.run({
      steps: [
        step('chart/render', { spec: bars }),
        step('chart/render', { spec: text, name: 'sales' }, 'text'),
      ],
    });
    expect(run.output).toMatchObject({ files: ['sales.svg'], warnings: [] });
    expect(run.files).toMatchObject([
      { name: 'chart.svg', mediaType: 'image/svg+xml' },
      { name: 'sales.svg' },
    ]);
    const [first, second] = await Promise.all(
      run.files.map(async (file: any) => (await s.download(file)).text()),
    );
    expect(first).toContain('>&lt;A&amp;B&gt;</text>');
    expect(second).toContain('aria-label="shop: North; usd: 7"');
  });

  it('tells a model what to mend, loads nothing, and outlives a spec that eats all memory', async () => {
    const site = await world.api(() => ({ body: [] }));
    const specs = [
      { ...bars, data: { url: site.url } },
      { ...bars, mark: { type: 'bar', fill: `url(${site.url})` } },
      { ...bars, transform: [{ filter: 'datum.usd >' }] },
      '{"mark":',
      { data: { sequence: { start: 0, stop: 3e7 } }, mark: 'point' },
    ];
    const s = await world.scene({
      model: ({ toolResults }) =>
        toolResults[0]
          ? 'done'
          : { toolCalls: specs.map((spec) => ({ name: 'chart/render', args: { spec } })) },
    });
    expect(await s.run({ kind: 'agent', tools: ['chart/render'] })).toMatchObject({
      output: 'done',
      files: [],
    });
    expect(s.requests[1]!.toolResults).toEqual(
      [
        'Put the rows in the spec',
        'loads nothing',
        'An expression or a setting is not valid',
        'not JSON',
        'more memory than the limit of 512 MB',
      ].map((text) => expect.stringContaining(text)),
    );
    expect(site.requests).toEqual([]);
  });
});
