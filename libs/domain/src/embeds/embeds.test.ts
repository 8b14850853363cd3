import fc from 'fast-check';
import { isAllowedSite } from '../access/sites';
import { readDefinitions } from '../definitions';
import { Appender } from '../runs';
import { lookOf } from '.';

function read(fields: object) {
  const text = JSON.stringify({ kind: 'embed', name: 'e', target: 'a', sites: 'example.com', ...fields });
  const { definitions, problems } = readDefinitions([{ path: 'e.json', text }]);
  return { embed: definitions[0]?.definition as any, problems };
}

it.each([
  [' https://Example.com/ ', 'example.com'],
  ['HTTP://example.com./help?a=1', 'example.com'],
  ['https://*.Example.com', '*.example.com'],
  ['localhost:3000', 'localhost:3000'],
  ['bücher.example', 'xn--bcher-kva.example'],
])('takes the site %j as %s', (typed, site) => {
  expect(read({ sites: [typed] }).embed.sites).toEqual([site]);
});

it.each(['*', '*.com', '', 'a.com b.com', 'a.com;script-src', 'a.com@evil.test', 'ftp://a.com', 'a.*.com'])(
  'refuses the site %j',
  (typed) => {
    expect(read({ sites: [typed] }).problems).toMatchObject([
      { field: 'sites[0]', message: expect.stringContaining('such as example.com') },
    ]);
  },
);

it('matches a site and its subdomains only as written', () => {
  const label = fc.stringMatching(/^[a-z]{1,8}$/);
  fc.assert(
    fc.property(label, label, (name, other) => {
      const allows = (site: string, host: string) => isAllowedSite([site], `https://${host}`);
      const site = `${name}.com`;
      expect([
        allows(site, site),
        allows(site, `${site}:8443`),
        allows(`*.${site}`, `${other}.${site}`),
      ]).toEqual([true, true, true]);
      for (const host of [`${site}.${other}.test`, `${other}${site}`, `${site}@${other}.test`])
        expect(allows(site, host) || allows(`*.${site}`, host)).toBe(false);
    }),
    { seed: 8 },
  );
});

it.each([
  ['#FFF', '#ffffff', '#000000'],
  ['4F46E5', '#4f46e5', '#ffffff'],
])('writes on the colour %s so that it can be read', (typed, color, ink) => {
  expect(lookOf(read({ theme: { color: typed } }).embed)).toMatchObject({ color, ink });
});

it('passes a reply on without taking words back', () => {
  const appender = new Appender();
  const drafts = ['Let me', 'Let me look.', 'It ', '', 'I', 'It is', 'It'];
  expect(drafts.map((draft, at) => appender.add(draft, at === drafts.length - 1))).toEqual([
    'Let me',
    ' look.',
    '\n\nIt ',
    '',
    '',
    'is',
    '\n\nIt',
  ]);
});

it('does not repeat an output that it has already passed on', () => {
  const appender = new Appender();
  expect([appender.add('Looking.\n\nFound it.', false), appender.add('Found it.', true)]).toEqual([
    'Looking.\n\nFound it.',
    '',
  ]);
});
