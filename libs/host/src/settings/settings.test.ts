import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { ensureSecretKey } from '../home/home';
import { HostError } from '../host-error';
import { loadConfig } from './config';
import { readEnvironment } from './environment';
import { loadSettings } from './settings';
import { temporalConnectionOptions } from './temporal-connection';
import { VARIABLE_NAMES } from './variables';

const folder = mkdtempSync(join(tmpdir(), 'forge-settings-'));
afterAll(() => rmSync(folder, { recursive: true }));

const external = {
  FORGE_HOME: folder,
  DATABASE_URL: 'postgres://forge@db.example.test/forge',
  TEMPORAL_ADDRESS: 'temporal.example.test:7233',
  FORGE_SECRET_KEY: 'k'.repeat(32),
};

it('binds to loopback and configures no provider by default', () => {
  expect(loadConfig({})).toMatchObject({
    home: join(process.cwd(), '.forge'),
    publicUrl: 'http://127.0.0.1:4700',
    temporal: { namespace: 'default', taskQueue: 'forge' },
    outboundAllow: [],
    sweepIntervalMs: 15_000,
  });
  expect(loadConfig({}).providers).toStrictEqual({});
});

it('takes an empty value for an unset one', () => {
  expect(loadConfig(Object.fromEntries(VARIABLE_NAMES.map((name) => [name, ' '])))).toEqual(loadConfig({}));
});

it.each([
  [{ FORGE_HOST: '0.0.0.0' }, { publicUrl: 'http://127.0.0.1:4700' }],
  [{ FORGE_HOST: '::1', FORGE_PORT: '80' }, { publicUrl: 'http://[::1]:80' }],
  [{ FORGE_PUBLIC_URL: 'https://forge.example.test/' }, { publicUrl: 'https://forge.example.test' }],
  [{ FORGE_HOME: '~/forge' }, { home: join(homedir(), 'forge') }],
  [{ FORGE_LOG_LEVEL: 'DEBUG' }, { logLevel: 'debug' }],
  [{ FORGE_OUTBOUND_ALLOW: 'Wiki.internal, 10.0.0.5,' }, { outboundAllow: ['wiki.internal', '10.0.0.5'] }],
  [
    { OPENAI_API_KEY: 'key' },
    { providers: { openai: { baseUrl: 'https://api.openai.com/v1', apiKey: 'key' } } },
  ],
  [
    { FORGE_AI_BASE_URL: 'http://llm:8000/v1/' },
    { providers: { gateway: { baseUrl: 'http://llm:8000/v1' } } },
  ],
])('reads %j', (env, expected) => {
  expect(loadConfig(env)).toMatchObject(expected);
});

it.each([
  ['FORGE_PORT', '70000'],
  ['FORGE_HOST', 'localhost:4700'],
  ['FORGE_PUBLIC_URL', 'forge.example.test'],
  ['DATABASE_URL', 'mysql://root:hunter2@db/forge'],
  ['TEMPORAL_ADDRESS', 'http://localhost:7233'],
  ['TEMPORAL_TLS', 'maybe'],
  ['FORGE_SECRET_KEY', 'hunter2'],
  ['FORGE_SWEEP_INTERVAL', '15s'],
  ['FORGE_LOG_LEVEL', 'loud'],
  ['FORGE_AI_API_KEY', 'hunter2'],
])('names a bad %s, without repeating its value', (name, value) => {
  expect(() => loadConfig({ [name]: value })).toThrow(name);
  expect(() => loadConfig({ [name]: value })).not.toThrow(value);
});

it('names every bad setting at once', () => {
  expect(() => loadConfig({ FORGE_PORT: 'x', FORGE_LOG_LEVEL: 'x' })).toThrow(
    /FORGE_PORT.*\nFORGE_LOG_LEVEL/,
  );
});

it('either accepts a value or names its setting', () => {
  const property = fc.property(fc.constantFrom(...VARIABLE_NAMES), fc.string(), (name, value) => {
    try {
      loadConfig({ [name]: value });
    } catch (error) {
      expect(error).toBeInstanceOf(HostError);
      expect((error as Error).message).toContain(name);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

it('turns TLS on for an API key or a certificate', () => {
  const options = (env: object) => temporalConnectionOptions(loadSettings({ ...external, ...env }));
  const pem = join(folder, 'ca.pem');
  writeFileSync(pem, 'certificate');
  expect(options({})).toMatchObject({ address: external.TEMPORAL_ADDRESS, tls: undefined });
  expect(options({ TEMPORAL_API_KEY: 'key' })).toMatchObject({ tls: true, apiKey: 'key' });
  expect(options({ TEMPORAL_API_KEY: 'key', TEMPORAL_TLS: 'false' }).tls).toBe(false);
  expect(options({ TEMPORAL_TLS_SERVER_CA_CERT_PATH: pem }).tls).toEqual({
    serverRootCACertificate: Buffer.from('certificate'),
  });
});

it('sweeps rarely on Temporal Cloud, unless told otherwise', () => {
  const every = (TEMPORAL_ADDRESS: string, env = {}) =>
    loadSettings({ ...external, TEMPORAL_ADDRESS, ...env }).sweepIntervalMs;
  const addresses = [
    'forge.a1b2.tmprl.cloud:7233',
    'eu-west-1.aws.api.temporal.io:7233',
    'temporal.example:7233',
  ];
  expect(addresses.map((address) => every(address))).toEqual([300_000, 300_000, 15_000]);
  expect(every(addresses[0]!, { FORGE_SWEEP_INTERVAL: '20' })).toBe(20_000);
});

it('reads a proxy in either case, with or without its scheme', () => {
  const env = { https_proxy: 'lower.test:3128', HTTPS_PROXY: 'upper.test', HTTP_PROXY: 'http://upper.test/' };
  expect(loadConfig({ ...env, no_proxy: 'Wiki.test, .corp,' }).proxies).toEqual({
    https: 'http://lower.test:3128',
    http: 'http://upper.test',
    except: ['wiki.test', '.corp'],
  });
  expect(() => loadConfig({ https_proxy: 'socks5://proxy.test' })).toThrow('HTTPS_PROXY must be an http://');
});

it('sends only a distant Temporal with TLS through the proxy', () => {
  const options = (env: object) =>
    temporalConnectionOptions(loadSettings({ ...external, HTTPS_PROXY: 'me:p%23@proxy.test:3128', ...env }));
  const cloud = { TEMPORAL_API_KEY: 'key' };
  for (const env of [
    {},
    { ...cloud, no_proxy: 'example.test' },
    { ...cloud, TEMPORAL_ADDRESS: 'localhost:7233' },
  ]) {
    expect(options(env).proxy).toBeUndefined();
    expect(options(env).channelArgs).toEqual({ 'grpc.enable_http_proxy': 0 });
  }
  expect(options(cloud).proxy).toEqual({
    type: 'http-connect',
    targetHost: 'http://proxy.test:3128',
    basicAuth: { username: 'me', password: 'p#' },
  });
  expect(process.env.grpc_proxy).toBe('http://me:p%23@proxy.test:3128/');
});

it.each(['DATABASE_URL', 'TEMPORAL_ADDRESS'])(
  'says what to do with no %s and no embedded service',
  (name) => {
    expect(() => loadSettings({ ...external, [name]: '' })).toThrow(`or set ${name}.`);
  },
);

it("does not use the home's key with another database", () => {
  ensureSecretKey(folder);
  expect(() => loadSettings({ ...external, FORGE_SECRET_KEY: '' })).toThrow('FORGE_SECRET_KEY must be set');
});

describe('.env', () => {
  const read = (contents: string | Buffer, env = {}) => {
    writeFileSync(join(folder, '.env'), contents);
    return readEnvironment(folder, env);
  };

  it('reads a file saved on Windows', () => {
    expect(read('\uFEFFA=1\r\n# note\r\nB="two words"\r\n')).toEqual({ A: '1', B: 'two words' });
  });

  it.each([
    '  # an indented comment\nFORGE_WEBHOOKS=off',
    '\t# with = in it\n\n   \nFORGE_WEBHOOKS=off',
    'not a setting\nFORGE_WEBHOOKS=off',
    "OTHER=it's\nFORGE_WEBHOOKS=off\nMORE=it's#fine",
    'EMPTY=\nFORGE_WEBHOOKS=off',
    '  export FORGE_WEBHOOKS = off  ',
    'FORGE_WEBHOOKS=off # for now#1',
    'FORGE_WEBHOOKS="off" # for now',
    'FORGE_WEBHOOKS: off',
    '# FORGE_WEBHOOKS=on\rFORGE_WEBHOOKS=off\r',
    'FORGE_WEBHOOKS\u00a0=\u00a0off',
  ])('reads %j', (text) => expect(read(text).FORGE_WEBHOOKS).toBe('off'));

  it.each([
    ['FORGE_WEBHOOKS off', 'write it as FORGE_WEBHOOKS=value'],
    ['set FORGE_WEBHOOKS=off', 'write it as FORGE_WEBHOOKS=value'],
    ['$env:FORGE_WEBHOOKS="off"', 'write it as FORGE_WEBHOOKS=value'],
    ['- FORGE_WEBHOOKS=off', 'write it as FORGE_WEBHOOKS=value'],
    ['forge_webhooks=off', 'write it as FORGE_WEBHOOKS=value'],
    ['OPENAI_API_KEY=“key”', 'put straight quotes'],
    ['OPENAI_API_KEY="key', 'close the quote'],
    ['FORGE_METRICS_TOKEN=half#half', 'put the value of FORGE_METRICS_TOKEN in quotes'],
    ['OPENAI_API_KEY=${KEY}', 'write the value of OPENAI_API_KEY out'],
  ])('names the line of %j, which it would drop or change', (line, advice) =>
    expect(() => read(`A=1\n${line}`)).toThrow(`.env:2: ${advice}`),
  );

  it('yields to the environment, unless that is empty', () => {
    expect(read('A=file\nB=file', { A: 'env', B: '' })).toEqual({ A: 'env', B: 'file' });
  });

  it('asks for UTF-8', () => {
    expect(() => read(Buffer.from('\uFEFFA=1', 'utf16le'))).toThrow('as UTF-8');
  });
});
