import { proxyFor } from './proxies';

const proxies = { http: 'http://plain.example:3128', https: 'http://secure.example:3128', except: [] };

test('each scheme has its own proxy', () => {
  expect(proxyFor(new URL('http://a.example'), proxies)?.hostname).toBe('plain.example');
  expect(proxyFor(new URL('https://a.example'), proxies)?.hostname).toBe('secure.example');
  expect(proxyFor(new URL('https://a.example'), { ...proxies, https: undefined })).toBeUndefined();
});

test.each([
  ['*', 'https://a.example', true],
  ['corp.example', 'https://corp.example', true],
  ['corp.example', 'https://wiki.corp.example.', true],
  ['corp.example', 'https://notcorp.example', false],
  ['.corp.example', 'https://wiki.corp.example', true],
  ['*.corp.example', 'https://wiki.corp.example', true],
  ['corp.example:443', 'https://corp.example', true],
  ['corp.example:8443', 'https://corp.example', false],
  ['192.0.2.0/24', 'http://192.0.2.7:8080', true],
  ['192.0.2.0/24', 'http://198.51.100.7', false],
  ['192.0.2.7:8080', 'http://192.0.2.7:8080', true],
  ['2001:db8::1', 'http://[2001:db8::1]', true],
  ['[2001:db8::1]:80', 'http://[2001:db8::1]', true],
  ['2001:db8::/32', 'http://[2001:db8::1]', true],
])('no_proxy=%s excepts %s: %s', (entry, url, excepted) => {
  expect(!proxyFor(new URL(url), { ...proxies, except: [entry] })).toBe(excepted);
});

test.each(['localhost', '127.0.0.2', '[::1]'])('%s goes only to a proxy on this machine', (host) => {
  const url = new URL(`http://${host}:11434`);
  expect(proxyFor(url, proxies)).toBeUndefined();
  expect(proxyFor(url, { http: 'http://127.0.0.1:3128', except: [] })?.port).toBe('3128');
});
