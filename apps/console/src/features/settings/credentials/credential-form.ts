import {
  type CredentialDefinition,
  type CredentialPreset,
  type Grant,
  GRANTS,
  objectOf,
  parseJsonText,
  PRESETS,
  settingsOfCredential,
  stringOf,
} from '@forge/domain';

/** With `mcp`, the server is asked for its addresses. */
export type Service = CredentialPreset | 'mcp' | 'other';

export interface CredentialValues {
  name: string;
  service: Service;
  grant: Grant;
  tenant: string;
  authorizeUrl: string;
  tokenUrl: string;
  resource: string;
  clientId: string;
  /** A client secret or a private key, as pasted. */
  pasted: string;
  /** A secret by its name, where nobody knows yet which host a pasted one would be for. */
  picked: string | null;
  subject: string;
  scopes: string;
  hosts: string;
  secretInBody: boolean;
  allowUntrusted: boolean;
}

export const GRANT_NAMES: Record<Grant, string> = {
  authorizationCode: 'A person signs in',
  clientCredentials: 'Client id and secret',
  jwtBearer: 'Service account key',
};

export function presetOf(service: Service): CredentialPreset | undefined {
  return service === 'mcp' || service === 'other' ? undefined : service;
}

export function grantsOf(service: Service): readonly Grant[] {
  const preset = presetOf(service);
  return preset ? PRESETS[preset].grants : GRANTS;
}

function serviceOf({ preset, tokenUrl, resource }: CredentialDefinition): Service {
  return preset ?? (resource && !tokenUrl ? 'mcp' : 'other');
}

function secretFieldOf(grant: Grant): 'privateKey' | 'clientSecret' {
  return grant === 'jwtBearer' ? 'privateKey' : 'clientSecret';
}

export function valuesOf(credential: CredentialDefinition): CredentialValues {
  const {
    name,
    grant,
    tenant = '',
    authorizeUrl = '',
    tokenUrl = '',
    resource = '',
    clientId = '',
    subject = '',
  } = credential;
  return {
    ...{ name, grant, tenant, authorizeUrl, tokenUrl, resource, clientId, subject },
    service: serviceOf(credential),
    pasted: '',
    picked: credential[secretFieldOf(grant)]?.secret ?? null,
    scopes: credential.scopes?.join(' ') ?? '',
    hosts: credential.hosts?.join(', ') ?? '',
    secretInBody: credential.clientAuth === 'body',
    allowUntrusted: credential.allowUntrusted ?? false,
  };
}

const given = (text: string): string | undefined => text.trim() || undefined;
const listIn = (text: string): string[] | undefined =>
  given(text)
    ?.split(/[\s,]+/)
    .filter(Boolean);

/** Keeps what the form does not show, unless the service or the grant that it was for has changed. */
export function documentOf(
  values: CredentialValues,
  before: CredentialDefinition,
  secret: string | undefined,
): CredentialDefinition {
  const { service, grant } = values;
  const { kind, title, description, type } = before;
  const isSame = service === serviceOf(before) && grant === before.grant;
  const preset = presetOf(service);
  return {
    ...(isSame ? before : { kind, title, description, type }),
    name: values.name.trim(),
    grant,
    preset,
    tenant: service === 'microsoft' ? given(values.tenant) : undefined,
    ...(!preset && { resource: given(values.resource) }),
    ...(service === 'other' && {
      authorizeUrl: grant === 'authorizationCode' ? given(values.authorizeUrl) : undefined,
      tokenUrl: given(values.tokenUrl),
      clientAuth: values.secretInBody ? 'body' : undefined,
    }),
    clientId: clientIdOf(values),
    [secretFieldOf(grant)]: secret === undefined ? undefined : { secret },
    subject: grant === 'jwtBearer' ? given(values.subject) : undefined,
    scopes: listIn(values.scopes),
    hosts: listIn(values.hosts),
    allowUntrusted: values.allowUntrusted || undefined,
  };
}

/** Google's key file names its account. */
function clientIdOf({ clientId, pasted }: CredentialValues): string | undefined {
  return given(clientId) ?? given(stringOf(objectOf(parseJsonText(pasted)).client_email));
}

/** The host that its secret is sent to, if that is known. */
export function tokenHostOf(credential: CredentialDefinition): string | undefined {
  return URL.parse(settingsOfCredential(credential).tokenUrl ?? '')?.hostname || undefined;
}

/** The secret that it has, if that can go on serving. */
export function keptSecret(values: CredentialValues, before: CredentialDefinition): string | undefined {
  if (values.service === 'mcp') return values.picked ?? undefined;
  const isSameHost = tokenHostOf(documentOf(values, before, undefined)) === tokenHostOf(before);
  return isSameHost ? before[secretFieldOf(values.grant)]?.secret : undefined;
}

export function faultsOf(values: CredentialValues, before: CredentialDefinition): Record<string, string> {
  const { service, grant } = values;
  const [isOther, signsIn] = [service === 'other', grant === 'authorizationCode'];
  const isAddress = (text: string): boolean =>
    /^https?:\/\/./i.test(text.trim()) && URL.canParse(text.trim());
  const address = 'Enter its address, starting with https://.';
  const hadSecret = secretFieldOf(grant) in before;
  const lacksSecret =
    !given(values.pasted) && !keptSecret(values, before) && (!signsIn || !isOther || hadSecret);
  const faults = {
    name: !given(values.name) && 'Enter a name.',
    tenant:
      service === 'microsoft' && !signsIn && !given(values.tenant) && 'Enter the tenant’s id or domain.',
    resource: service === 'mcp' && !isAddress(values.resource) && address,
    authorizeUrl: isOther && signsIn && !isAddress(values.authorizeUrl) && address,
    tokenUrl: isOther && !isAddress(values.tokenUrl) && address,
    clientId: !(service === 'mcp' && signsIn) && !clientIdOf(values) && 'Enter the client id.',
    pasted:
      service !== 'mcp' &&
      lacksSecret &&
      (hadSecret ? 'Paste it again. The present one is for the old host.' : 'Paste it here.'),
    picked: service === 'mcp' && !signsIn && !values.picked && 'Choose a secret.',
    hosts:
      isOther &&
      !given(values.hosts) &&
      !isAddress(values.resource) &&
      'Name the hosts that its tokens may go to.',
  };
  return Object.fromEntries(
    Object.entries(faults).filter((fault): fault is [string, string] => fault[1] !== false),
  );
}
