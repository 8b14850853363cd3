import { type HttpServer, type Reply, startHttpServer } from '../../../../tests/support/http-server';
import { type Search, searchWeb } from './search';

const KEY = 'the-brave-key';
let server: HttpServer;
let reply: Reply;
beforeAll(async () => (server = await startHttpServer(() => reply)));
afterAll(() => server.close());

function ask(kind: 'searxng' | 'brave', answer: Reply, search: Partial<Search> = {}, path = '/base') {
  reply = answer;
  const service = { kind, baseUrl: server.url + path, apiKey: KEY };
  return searchWeb(service, { query: 'a & b', count: 2, ...search }, new AbortController().signal);
}

it.each(['/base', '/base/search'])('asks SearXNG at %s', async (path) => {
  const results = [
    { url: null, title: 'An answer with no page' },
    { url: 'https://a.test/', title: 'A', content: 'one\ntwo', publishedDate: '2026-01-02T00:00:00' },
    { url: 'https://b.test/', title: 'B' },
    { url: 'https://c.test/', title: 'C' },
  ];
  const body = { results, unresponsive_engines: [['slow', 'timeout']] };
  expect(await ask('searxng', { body }, { within: 'month' }, path)).toEqual([
    { url: 'https://a.test/', title: 'A', snippet: 'one two', published: '2026-01-02T00:00:00' },
    { url: 'https://b.test/', title: 'B', snippet: '', published: null },
  ]);
  expect(server.requests.at(-1)!.url).toBe('/base/search?q=a%20%26%20b&format=json&time_range=month');
  expect(server.requests.at(-1)!.headers).not.toHaveProperty('x-subscription-token');
});

it('asks Brave Search', async () => {
  const results = [
    { url: 'https://a.test/', title: 'A &amp; B', description: 'It&#x27;s <strong>a</strong>' },
  ];
  expect(await ask('brave', { body: { type: 'search', web: { results } } }, { within: 'day' })).toEqual([
    { url: 'https://a.test/', title: 'A & B', snippet: "It's a", published: null },
  ]);
  expect(server.requests.at(-1)).toMatchObject({
    url: '/base/web/search?q=a%20%26%20b&count=2&text_decorations=false&freshness=pd',
    headers: { 'x-subscription-token': KEY, accept: 'application/json' },
  });
  expect(await ask('brave', { body: { type: 'search' } })).toEqual([]);
});

it.each([
  [{ status: 403 }, 'adds json to search.formats'],
  [{ body: '<html>' }, "is not SearXNG's"],
  [{ body: { results: [], unresponsive_engines: [['google', 'CAPTCHA']] } }, 'google: CAPTCHA'],
])('says what is wrong when SearXNG answers %j', (answer, message) =>
  expect(ask('searxng', answer)).rejects.toThrow(message),
);

it.each([422, 429])('keeps the key out of a %i that quotes it', (status) =>
  expect(ask('brave', { status, body: { input: KEY } })).rejects.toThrow(`${status}: {"input":"[redacted]"}`),
);

it('does not send Brave Search more words than it takes', async () => {
  const words = (count: number) => ask('brave', { body: {} }, { query: Array(count).fill('a').join(' ') });
  await expect(words(51)).rejects.toThrow('Brave Search takes at most 50 words');
  expect(await words(50)).toEqual([]);
});
