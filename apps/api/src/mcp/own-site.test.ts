import type { IncomingMessage } from 'node:http';
import type { Settings } from '@forge/host';
import { requireOwnSite } from './own-site';

const LAPTOP = { host: '127.0.0.1', publicUrl: 'http://127.0.0.1:4700' };
const CONTAINER = { ...LAPTOP, host: '0.0.0.0' };
const PROXIED = { ...LAPTOP, publicUrl: 'https://forge.example' };

const check = (settings: object, host: string, origin?: string) => () =>
  requireOwnSite({ headers: { host, origin } } as IncomingMessage, settings as Settings);

it.each([
  [LAPTOP, '127.0.0.1:4700', undefined],
  [LAPTOP, 'localhost:4700', 'http://localhost:4700'],
  [LAPTOP, '[::1]:4700', 'http://[::1]:4700'],
  [LAPTOP, 'host.docker.internal:4700', undefined],
  [CONTAINER, 'api:4700', undefined],
  [CONTAINER, 'forge.ops.svc.cluster.local', undefined],
  [PROXIED, 'FORGE.example:443', 'https://forge.example'],
  [PROXIED, 'upstream.example:4700', 'https://forge.example'],
  [PROXIED, 'second-name.example', undefined],
])('lets %j be reached as %s from %s', (settings, host, origin) => {
  expect(check(settings, host, origin)).not.toThrow();
});

it.each([
  [LAPTOP, 'elsewhere.example:4700', undefined],
  [LAPTOP, 'localhost.elsewhere.example', undefined],
  [LAPTOP, 'not a host', undefined],
  [LAPTOP, 'elsewhere.example:4700', 'http://elsewhere.example:4700'],
  [CONTAINER, 'elsewhere.example:4700', 'http://elsewhere.example:4700'],
  [PROXIED, 'elsewhere.example:4700', 'http://elsewhere.example:4700'],
])('does not let %j be reached as %s from %s', (settings, host, origin) => {
  expect(check(settings, host, origin)).toThrow('not known by this host name');
});

it.each(['http://elsewhere.example', 'http://127.0.0.1:8080', 'null'])('refuses a page at %s', (origin) => {
  expect(check(LAPTOP, '127.0.0.1:4700', origin)).toThrow('A page on another site');
});
