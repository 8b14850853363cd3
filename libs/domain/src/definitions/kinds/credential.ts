import { z } from 'zod';
import { isHostPattern } from '../../access/hosts';
import { CREDENTIAL_PRESETS, type Grant, GRANTS, PRESETS } from '../../credentials/presets';
import { LIMITS } from '../../limits';
import { header, name, wholeSecret, word } from '../fields';
import { defineKind } from '../kind';
import { type Unchecked, errorIf, type Part, reference } from '../parts';
import { orShort } from '../shorthand';
import { hasCredentials, httpUrl } from './connection';

/** The field `auth` of whatever signs its requests with a credential. */
export const auth = name.describe('A credential, whose token is sent as "Authorization: Bearer"');

/** For the `parts` of whatever has that field. */
export function authParts(holder: { auth?: string; headers?: object }): Part[] {
  const written = Object.keys(holder.headers ?? {}).find((key) => /^authorization$/i.test(key)) ?? '';
  return [
    ...reference(['auth'], 'credential', holder.auth),
    ...errorIf(
      holder.auth && written,
      ['headers', written],
      '"auth" sets this header: give one or the other',
    ),
  ];
}

/** Providers' pages list them with spaces or commas between. */
const words = <Item extends z.ZodType>(list: z.ZodArray<Item>): z.ZodType<z.output<Item>[]> =>
  orShort(list, z.string(), (text) => text.split(/[\s,]+/).filter(Boolean) as z.input<Item>[]);

/** Slack's look like fractions. */
const id = orShort(z.string().min(1), z.number(), String);

const host = orShort(
  z.string().refine(isHostPattern, 'write api.example.com or *.example.com, with no scheme or path'),
  z.string(),
  (text) => text.toLowerCase(),
);

const credentialSchema = z.strictObject({
  kind: z.literal('credential'),
  ...header,
  type: z.literal('oauth2').optional().describe('It can be left out'),
  grant: z
    .enum(GRANTS)
    .describe(
      'With `authorizationCode`, an admin [signs in](credentials.md#connect). `jwtBearer` is for a service account',
    ),
  preset: z
    .enum(CREDENTIAL_PRESETS)
    .optional()
    .describe('[Fills in the addresses](credentials.md#presets) and the hosts'),
  tenant: z
    .string()
    .regex(/^\w[\w.-]*$/, "write the tenant's id or domain")
    .optional()
    .describe("For Microsoft's preset. Default: `common`"),
  authorizeUrl: httpUrl.optional().describe("For `authorizationCode`: the provider's page for signing in"),
  tokenUrl: httpUrl
    .optional()
    .describe('Where tokens are asked for. Default: that of the preset, or the one that `resource` names'),
  resource: z
    .url('write an address')
    .optional()
    .describe(
      "What its tokens are for (RFC 8707), such as an MCP server's address. Without a `tokenUrl`, the addresses are [asked of it](credentials.md#mcp-servers)",
    ),
  clientId: id
    .optional()
    .describe('As registered at the provider. Without it, Forge registers itself where `resource` says'),
  clientSecret: wholeSecret.optional().describe('A public client has none'),
  clientAuth: z
    .enum(['basic', 'body'])
    .optional()
    .describe('Where the client secret is sent. Default: `basic`, and `body` with a preset'),
  privateKey: wholeSecret
    .optional()
    .describe("For `jwtBearer`: an RSA, EC or Ed25519 key in PEM, or Google's JSON key file"),
  keyId: id.optional().describe("For `jwtBearer`: the assertion's `kid`"),
  subject: id
    .optional()
    .describe("For `jwtBearer`: whom it acts for, as the assertion's `sub`. Default: the client id"),
  audience: z
    .string()
    .optional()
    .describe("For `jwtBearer`: the assertion's `aud`. Default: the token address"),
  scopes: words(z.array(z.string().regex(/^\S+$/, 'write each scope as an item of its own')))
    .optional()
    .describe('What to ask for. Many providers give a refresh token only with `offline_access`'),
  params: z
    .record(z.string(), word)
    .optional()
    .describe(
      'Further parameters, such as `audience`: of the sign-in, or with no sign-in, of the token request',
    ),
  hosts: words(z.array(host).min(1).max(LIMITS.hostsPerSecret))
    .optional()
    .describe(
      "Its tokens go nowhere else. They are written as [a secret's](../operating/security.md#secrets). Default: those of the preset, or that of `resource`",
    ),
  allowUntrusted: z
    .boolean()
    .optional()
    .describe(
      '[Untrusted](../operating/access.md#trust) runs may use it too. Default: `false`. An MCP server or an API that names it does not lift this',
    ),
});
export type CredentialDefinition = z.infer<typeof credentialSchema>;
type Field = keyof CredentialDefinition;

const ONLY_FOR: Partial<Record<Field, Grant>> = {
  authorizeUrl: 'authorizationCode',
  privateKey: 'jwtBearer',
  keyId: 'jwtBearer',
  subject: 'jwtBearer',
  audience: 'jwtBearer',
};

const SET_BY_FORGE =
  /^(client_(id|secret)|grant_type|response_(type|mode)|redirect_uri|state|scope|resource|assertion|code_challenge(_method)?)$/;

function missingFields(unchecked: Unchecked<CredentialDefinition>): Field[] {
  const { grant, preset, resource } = unchecked;
  const discovers = !('tokenUrl' in unchecked) && !preset && /^https?:/i.test(resource ?? '');
  const hasAddresses = discovers || 'preset' in unchecked;
  const needed: Partial<Record<Field, boolean>> = {
    tokenUrl: !hasAddresses || ('authorizeUrl' in unchecked && !preset),
    authorizeUrl: grant === 'authorizationCode' && !hasAddresses,
    clientId: !discovers || grant !== 'authorizationCode' || 'clientSecret' in unchecked,
    clientSecret: grant === 'clientCredentials',
    privateKey: grant === 'jwtBearer',
    tenant: preset === 'microsoft' && grant === 'clientCredentials' && !('tokenUrl' in unchecked),
    hosts: !('preset' in unchecked) && !/^https?:/i.test(resource ?? ''),
  };
  return (Object.keys(needed) as Field[]).filter((field) => needed[field] && !(field in unchecked));
}

export const credential = defineKind(credentialSchema, (unchecked) => {
  const { grant, preset, params = {} } = unchecked;
  const offered = preset && PRESETS[preset];
  return [
    ...(grant ? missingFields(unchecked) : []).flatMap((field) =>
      errorIf(true, [], `this credential needs "${field}"`),
    ),
    ...Object.entries(ONLY_FOR).flatMap(([field, own]) =>
      errorIf(
        grant && grant !== own && field in unchecked,
        [field],
        `"${field}" is only for the grant ${own}`,
      ),
    ),
    ...errorIf(
      grant && offered && !offered.grants.includes(grant),
      ['grant'],
      `${offered?.title} takes ${offered?.grants.join(' or ')}`,
    ),
    ...errorIf(
      'tenant' in unchecked && preset !== 'microsoft',
      ['tenant'],
      '"tenant" is only for the preset microsoft',
    ),
    ...(['authorizeUrl', 'tokenUrl', 'resource'] as const).flatMap((field) =>
      errorIf(hasCredentials(unchecked[field]), [field], 'an address cannot hold a user name or a password'),
    ),
    ...Object.keys(params).flatMap((key) =>
      errorIf(SET_BY_FORGE.test(key), ['params', key], 'Forge sets this parameter itself'),
    ),
    ...reference(['clientSecret', 'secret'], 'secret', unchecked.clientSecret?.secret),
    ...reference(['privateKey', 'secret'], 'secret', unchecked.privateKey?.secret),
  ];
});
