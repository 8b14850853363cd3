import { readDefinitions, type StepOf } from '../definitions';
import { fillRequest } from '../runs/fill-request';
import { headersOutput } from './http-reply';
import { emptyScope } from './scope';

const url = new URL('https://api.example/v1/items?page=1');

it.each([
  [
    '<https://a.example/?p=2>; rel="next", <https://a.example/?p=9>; rel=last',
    { next: 'https://a.example/?p=2', last: 'https://a.example/?p=9' },
  ],
  [
    '<?page=2&ids=1,2;3>;REL="Next Last"',
    { next: `${url.origin}/v1/items?page=2&ids=1,2;3`, last: `${url.origin}/v1/items?page=2&ids=1,2;3` },
  ],
  ['</a>; title="x, </b>; rel=prev"; rel=next, </c>; rel=next', { next: 'https://api.example/a' }],
  ['</a?key=SECRET&page=2>; rel=next', { next: 'https://api.example/a?page=2' }],
  ['<http://>; rel=next, nonsense', {}],
  [undefined, {}],
])('reads the Link header %s', (link, links) => {
  const request = { responseHeaders: ['link', 'etag'], secretQuery: { key: { secret: 'KEY' } } };
  expect(headersOutput(request, { url, headers: { link, other: 'x' } })).toEqual({
    headers: { link },
    links,
  });
});

function read(http: object) {
  const text = JSON.stringify({
    kind: 'workflow',
    name: 'w',
    steps: [{ id: 'a', http: { url: url.href, ...http } }],
  });
  return readDefinitions([{ path: 'w.json', text }]);
}

it('sends a nested query in brackets, and takes one status or header for a list', () => {
  const query = {
    filter: { state: '{{input}}', ids: [1, 2] },
    sort: [{ by: 'age' }],
    key: { secret: 'KEY' },
  };
  const { definitions, problems } = read({ query, accept: 404, responseHeaders: 'ETag' });
  expect(problems).toEqual([]);
  const { steps } = definitions[0]!.definition as { steps: StepOf<'http'>[] };
  const request = fillRequest(steps[0]!.http, emptyScope({}, 'open'));
  expect(decodeURIComponent(request.url)).toBe(
    `${url.href}&filter[state]=open&filter[ids]=1&filter[ids]=2&sort[0][by]=age`,
  );
  expect(request).toMatchObject({
    secretQuery: { key: { secret: 'KEY' } },
    accept: [404],
    responseHeaders: ['etag'],
  });
});

it.each([
  [{ query: { key: { secret: 'KEY', prefx: 'a' } } }, 'unknown field "prefx"'],
  [{ query: { auth: { token: { secret: 'KEY' } } } }, 'a parameter of its own'],
  [{ query: { filter: { a: '{{nope}}' } } }, 'no variable "nope"'],
  [{ accept: [4040] }, '599'],
])('refuses %j', (http, message) => {
  expect(read(http).problems).toMatchObject([{ message: expect.stringContaining(message) }]);
});
