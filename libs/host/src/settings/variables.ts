import { readFileSync } from 'node:fs';
import { LIMITS } from '@forge/domain';
import { z } from 'zod';
import { HostError } from '../host-error';
import { type Environment, withoutEmpty } from './environment';
import { domains, issuer, joinRules, signOnFaults } from './sign-on';

const LOG_LEVELS = ['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent'] as const;

const text = z.string().trim();

const httpUrl = z
  .url({ protocol: /^https?$/, error: 'must be an http:// or https:// address' })
  .transform((url) => url.replace(/\/+$/, ''));

const fileContents = text.transform((path, context) => {
  try {
    return readFileSync(path);
  } catch {
    context.addIssue({ code: 'custom', message: `must name a readable file, and ${path} is not one` });
    return z.NEVER;
  }
});

const postgresUrl = text.regex(/^postgres(ql)?:\/\//i, 'must be a postgres:// address');

const proxyUrl = text
  .transform((address) => (address.includes('://') ? address : `http://${address}`))
  .pipe(httpUrl);

function wholeNumber(max: number, what: string = `a whole number from 1 to ${max}`): z.ZodCoercedNumber {
  return wholeNumberFrom(1, max, what);
}

function wholeNumberFrom(
  min: number,
  max: number,
  what: string = `a whole number from ${min} to ${max}`,
): z.ZodCoercedNumber {
  const rule = { error: `must be ${what}` };
  return z.coerce.number(rule).int(rule).min(min, rule).max(max, rule);
}

/** `npm run reference` makes the tables of docs/reference/settings.md from these, with their comments. */
const variables = z.object({
  // # The server
  /** The folder for the embedded services' data, generated keys and logs. */
  FORGE_HOME: text.default('.forge'),
  /** Where the API and the console listen; `0.0.0.0` for every interface. */
  FORGE_HOST: text
    .pipe(z.union([z.ipv6(), z.hostname()], { error: 'must be a host name or an IP address, with no port' }))
    .default('127.0.0.1'),
  /** Their port. */
  FORGE_PORT: wholeNumber(65535, 'a port number from 1 to 65535').default(4700),
  /**
   * The address in links. With `https://`, the session cookie is marked `Secure`.
   * @default From the host and port
   */
  FORGE_PUBLIC_URL: httpUrl.optional(),
  /**
   * Encrypts secrets; 16 characters or more. Required with `DATABASE_URL`, and the same for every API and worker.
   * @default Generated into the home
   */
  FORGE_SECRET_KEY: text
    .min(16, 'must be at least 16 characters; make one with `openssl rand -hex 32`')
    .optional(),
  /**
   * The old key, during [a rotation](../operating/key-rotation.md). What was encrypted or signed under it is still
   * accepted.
   */
  FORGE_SECRET_KEY_PREVIOUS: text.min(16, 'must be the whole of the old key').optional(),
  /**
   * The work of hashing a new password with scrypt; 10 to 20. Each step doubles its time and memory (32 MB at 15).
   * Lower it only for tests.
   */
  FORGE_PASSWORD_COST: wholeNumberFrom(10, 20).default(15),
  /**
   * `trace`, `debug`, `info`, `warn`, `error`, `fatal` or `silent`. Logs are JSON lines on standard error.
   */
  FORGE_LOG_LEVEL: text
    .toLowerCase()
    .pipe(z.enum(LOG_LEVELS, `must be one of ${LOG_LEVELS.join(', ')}`))
    .default('info'),
  /** For tests only: the folder in which they arm [fault points](../contributing/testing.md#races). */
  FORGE_FAULT_POINTS: text.optional(),
  /**
   * Seconds between the sweeps that repair a lost start, decision or cancellation; 1 to 86400.
   * @default 15, or 300 on [Temporal Cloud](../start/installation.md#temporal-cloud)
   */
  FORGE_SWEEP_INTERVAL: wholeNumber(86_400, 'a whole number of seconds from 1 to 86400').optional(),
  /**
   * Comma-separated private hosts, addresses or CIDR ranges that HTTP steps, `web/fetch` and channels may reach.
   */
  FORGE_OUTBOUND_ALLOW: text.default(''),

  // # Operating
  /** Steps and calls that one worker has under way at once. Chat has 100 more of its own. */
  FORGE_WORKER_SLOTS: wholeNumber(10_000).default(500),
  /**
   * Seconds of silence after which a worker's steps go to another; 2 to 600. Give every worker the same. Too short,
   * and a busy worker is taken for dead.
   */
  FORGE_WORKER_TIMEOUT: wholeNumberFrom(2, 600, 'a whole number of seconds from 2 to 600').default(10),
  /** Seconds that calls and requests under way get to finish after SIGTERM; 1 to 86400. */
  FORGE_DRAIN_TIMEOUT: wholeNumber(86_400, 'a whole number of seconds from 1 to 86400').default(120),
  /**
   * Seconds of silence after which a connection to Postgres is replaced, or loses a lock that others want; 2 to 600.
   * It is no limit on a statement.
   */
  FORGE_DATABASE_TIMEOUT: wholeNumberFrom(2, 600, 'a whole number of seconds from 2 to 600').default(10),
  /** Days for which an ended run is kept. Unset, for ever. Give it to every worker. */
  FORGE_RETENTION_DAYS: wholeNumber(36_500).optional(),
  /** Comma-separated addresses, CIDR ranges or `loopback`, whose `X-Forwarded-For` is believed. */
  FORGE_TRUST_PROXY: text
    .transform((list) => list.split(/[\s,]+/).filter(Boolean))
    .pipe(
      z.array(
        z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6(), z.literal('loopback')], {
          error: 'must list addresses, CIDR ranges or "loopback"',
        }),
      ),
    )
    .optional(),
  /** The bearer token for `/metrics`. Unset, only this machine may ask. */
  FORGE_METRICS_TOKEN: text.min(16, 'must be at least 16 characters').optional(),
  /** A file that a worker rewrites every 3 s while it reaches Postgres. */
  FORGE_HEALTH_FILE: text.optional(),
  /** Where to send traces, by OTLP over HTTP. Other `OTEL_` settings, such as headers, apply with it. */
  OTEL_EXPORTER_OTLP_ENDPOINT: httpUrl.optional(),

  // # A proxy for outgoing requests
  /** The proxy for `https://` addresses: `http://user:password@host:3128`, or just `host:3128`. */
  HTTPS_PROXY: proxyUrl.optional(),
  /** The proxy for `http://` addresses. */
  HTTP_PROXY: proxyUrl.optional(),
  /**
   * Comma-separated domains (with their subdomains), `host:port`, addresses or CIDR ranges to reach directly; or
   * `*`.
   */
  NO_PROXY: text.default(''),

  // # Postgres and Temporal
  /**
   * A `postgres://` address.
   * @default The embedded Postgres
   */
  DATABASE_URL: postgresUrl.optional(),
  /**
   * The same database [past its pooler](../start/installation.md#a-managed-postgres), for `LISTEN` and for asking
   * about slow statements.
   */
  DATABASE_DIRECT_URL: postgresUrl.optional(),
  /**
   * `host:port`.
   * @default The embedded Temporal
   */
  TEMPORAL_ADDRESS: text
    .regex(/^(\[[\da-f:.]+\]|[\w.-]+)(:\d{1,5})?$/i, 'must be host:port, such as localhost:7233')
    .optional(),
  /** On a server of your own, it must exist already. */
  TEMPORAL_NAMESPACE: text.default('default'),
  /** Installations that share a namespace each need their own. */
  FORGE_TASK_QUEUE: text.default('forge'),

  // # A Temporal server of your own
  /** For Temporal Cloud. */
  TEMPORAL_API_KEY: text.optional(),
  /** `true` or `false`. Unset, TLS is on if any other setting in this table is given. */
  TEMPORAL_TLS: text.pipe(z.stringbool({ error: 'must be true or false' })).optional(),
  /** The name to expect in the server's certificate. */
  TEMPORAL_TLS_SERVER_NAME: text.optional(),
  /** A PEM file of the authority that signed it. */
  TEMPORAL_TLS_SERVER_CA_CERT_PATH: fileContents.optional(),
  /** A PEM client certificate, for mutual TLS. */
  TEMPORAL_TLS_CLIENT_CERT_PATH: fileContents.optional(),
  /** Its key; give both or neither. */
  TEMPORAL_TLS_CLIENT_KEY_PATH: fileContents.optional(),

  // # Models
  /** Configures the provider `openai`. */
  OPENAI_API_KEY: text.optional(),
  /** Redirects it. OpenAI's own address gets the Responses API, and any other gets Chat Completions. */
  OPENAI_BASE_URL: httpUrl.default('https://api.openai.com/v1'),
  /** Configures the provider `anthropic`. */
  ANTHROPIC_API_KEY: text.optional(),
  /** Redirects it, to a server of Anthropic's Messages API. */
  ANTHROPIC_BASE_URL: httpUrl.default('https://api.anthropic.com/v1'),
  /** Configures the provider `gateway`: any server of OpenAI's Chat Completions API. */
  FORGE_AI_BASE_URL: httpUrl.optional(),
  /** The gateway's key, if it needs one. */
  FORGE_AI_API_KEY: text.optional(),
  /** The default model of a workspace that has not chosen one. */
  FORGE_AI_MODEL: text.optional(),

  // # Web search
  /** The address of a SearXNG instance, which may be private. */
  FORGE_SEARXNG_URL: httpUrl.optional(),
  /** A key of the Brave Search API. */
  BRAVE_SEARCH_API_KEY: text.regex(/^[!-~]+$/, 'must be the key alone, with no spaces').optional(),
  /** Redirects it. */
  BRAVE_SEARCH_BASE_URL: httpUrl.default('https://api.search.brave.com/res/v1'),

  // # Webhooks and mail
  /** With `false` or `off`, every [delivery](triggers.md#webhooks) gets 403. */
  FORGE_WEBHOOKS: text.pipe(z.stringbool({ error: 'must be on or off' })).default(true),
  /** Deliveries a minute to one webhook. */
  FORGE_WEBHOOK_RATE: wholeNumber(1e9, 'a whole number of deliveries a minute, 1 or more').default(
    LIMITS.deliveriesPerMinute,
  ),
  /**
   * The server for [notifications](notifications.md), [mail steps](mail.md), [invitations and
   * resets](../operating/sign-in.md): `smtps://user:password@host`, or `smtp://…:587`, which uses STARTTLS when
   * offered, and insists on it before a password goes to another machine. Give it to every API and worker.
   */
  FORGE_SMTP_URL: z.url({ protocol: /^smtps?$/, error: 'must be an smtp:// or smtps:// address' }).optional(),
  /** The sender, such as `Forge <forge@example.com>`. Required with `FORGE_SMTP_URL`. */
  FORGE_MAIL_FROM: text.regex(/^[^\r\n]*\S@\S[^\r\n]*$/, 'must be an email address').optional(),

  // # Single sign-on
  /** The provider's issuer, exactly as it writes it. Only one on loopback may be plain `http`. */
  FORGE_OIDC_ISSUER: issuer.optional(),
  /** Forge's id there. Required with the issuer. */
  FORGE_OIDC_CLIENT_ID: text.optional(),
  /** Its secret. Leave it out for a public client. */
  FORGE_OIDC_CLIENT_SECRET: text.optional(),
  /** What the sign-in page calls the provider. */
  FORGE_OIDC_NAME: text.optional(),
  /**
   * Who [may join](../operating/sign-in.md#who-may-join) without an invitation, such as `@example.com=member`.
   */
  FORGE_OIDC_JOIN: joinRules.optional(),
  /**
   * What to ask for besides `openid`.
   * @default `email profile`, and `groups` if it is offered
   */
  FORGE_OIDC_SCOPES: text.optional(),
  /** The claim that lists a person's groups. With dots, a path to it. */
  FORGE_OIDC_GROUPS_CLAIM: text.default('groups'),
  /** Domains whose addresses count as verified when the provider says nothing either way. */
  FORGE_OIDC_VERIFIED_DOMAINS: domains.optional(),
  /** How long a session from the provider or from `forge sign-in-link` lasts; 1 to 720. */
  FORGE_OIDC_SESSION_HOURS: wholeNumber(LIMITS.sessionDays * 24).default(24),
  /** With `false` or `off`, nobody signs in with a password. */
  FORGE_PASSWORDS: text.pipe(z.stringbool({ error: 'must be on or off' })).default(true),
});

export type Variables = z.infer<typeof variables>;
export type LogLevel = (typeof LOG_LEVELS)[number];

export const VARIABLE_NAMES = variables.keyof().options;

/** These are written in either case. As in curl, the lower one wins. */
export const PROXY_VARIABLES = ['HTTPS_PROXY', 'HTTP_PROXY', 'NO_PROXY'];

/** Each of these means nothing without the other. */
const NEEDS: [keyof Variables, keyof Variables][] = [
  ['FORGE_AI_API_KEY', 'FORGE_AI_BASE_URL'],
  ['DATABASE_DIRECT_URL', 'DATABASE_URL'],
  ['FORGE_SMTP_URL', 'FORGE_MAIL_FROM'],
  ['FORGE_OIDC_ISSUER', 'FORGE_OIDC_CLIENT_ID'],
  ['FORGE_OIDC_CLIENT_ID', 'FORGE_OIDC_ISSUER'],
  ['TEMPORAL_TLS_CLIENT_CERT_PATH', 'TEMPORAL_TLS_CLIENT_KEY_PATH'],
  ['TEMPORAL_TLS_CLIENT_KEY_PATH', 'TEMPORAL_TLS_CLIENT_CERT_PATH'],
];

/** Names every bad setting at once. It quotes no value but a path, since a value may be a secret. */
export function parseVariables(env: Environment): Variables {
  const given = withoutEmpty(env);
  for (const name of PROXY_VARIABLES) given[name] = given[name.toLowerCase()] ?? given[name];
  const parsed = variables.safeParse(given);
  const faults = new Set([
    ...(parsed.error?.issues ?? []).map((issue) => `${String(issue.path[0])} ${issue.message}.`),
    ...NEEDS.filter(([name, other]) => given[name] && !given[other]).map(
      ([name, other]) => `${name} is set, so ${other} must be too.`,
    ),
    ...(parsed.data ? signOnFaults(parsed.data) : []),
  ]);
  if (!parsed.success || faults.size > 0) throw new HostError([...faults].join('\n'));
  return parsed.data;
}
