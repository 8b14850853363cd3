import { copyFileSync, mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isApiReady } from '@forge/host';
import { type Background, startBackground } from '../support/background';
import { distPath, runFolder } from '../support/build';
import { type Stack, startStack } from '../support/stack';

const PAGE = '<!doctype html><title>page</title>';

let stack: Stack;
let api: Background;

// In a folder whose name starts with a dot, as under a Node version manager: static servers tend to refuse those.
beforeAll(async () => {
  stack = await startStack({ workers: 0, apis: 0 });
  const dist = mkdtempSync(join(runFolder(), '.installed-'));
  mkdirSync(join(dist, 'console', 'assets'), { recursive: true });
  writeFileSync(join(dist, 'console', 'index.html'), PAGE);
  writeFileSync(join(dist, 'console', 'assets', 'app-1234.js'), 'export {}');
  copyFileSync(distPath('api.js'), join(dist, 'api.js'));
  api = startBackground(process.execPath, [join(dist, 'api.js')], stack.processOptions());
  await api.waitFor(() => isApiReady(stack.url));
});
afterAll(async () => {
  await api?.kill('SIGKILL');
  await stack?.stop();
});

test.each(['/', '/setup', '/workflows/refund.v2', '/..%2fapi.js'])(
  '%s is the console, never cached',
  async (path) => {
    const response = await fetch(stack.url + path);
    expect([response.status, await response.text(), response.headers.get('cache-control')]).toEqual([
      200,
      PAGE,
      'no-cache',
    ]);
  },
);

test('assets are cached for good', async () => {
  const response = await fetch(`${stack.url}/assets/app-1234.js`);
  expect([await response.text(), response.headers.get('cache-control')]).toEqual([
    'export {}',
    expect.stringContaining('immutable'),
  ]);
});

test.each([
  ['GET', '/assets/gone.js'],
  ['GET', '/hooks'],
  ['POST', '/runs'],
])('%s %s is a 404', async (method, path) => {
  const response = await fetch(stack.url + path, { method });
  expect([response.status, await response.json()]).toMatchObject([
    404,
    { errors: [{ extensions: { code: 'NOT_FOUND' } }] },
  ]);
});
