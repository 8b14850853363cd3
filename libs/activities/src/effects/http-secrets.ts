import { type Hop, type HttpResponse, refusesToken, RequestRefused } from '@forge/clients';
import {
  type HttpRequest,
  matchesHost,
  parseHttpUrl,
  type Redactor,
  redactorOf,
  secretOfUrl,
  type SecretRef,
  withBodySecrets,
  withQuery,
} from '@forge/domain';
import { openSecrets, type Token, type Trust } from '@forge/services';
import { openToken } from '../calls/auth';
import { trustOf } from '../calls/connections';
import { StepFailure } from '../failures';
import type { Work } from '../work/work';

interface RequestSecrets {
  redact: Redactor;
  /** With the secrets of its query. */
  url: URL;
  withSecrets: (hop: Hop, exposed: boolean) => Hop;
  /** Its credential's token, if the latest hop carried that and the reply turns it away. */
  refusedBy: (reply: HttpResponse) => Token | undefined;
}

interface Opened {
  /** The header or parameter. */
  field: string;
  value: string;
  sent: string;
  hosts: string[];
}

/** With the query that the step adds. */
function addressIn(secret: string, written: URL): URL {
  try {
    const url = parseHttpUrl(secret.trim());
    url.search = [url.search.slice(1), written.search.slice(1)].filter(Boolean).join('&');
    return url;
  } catch {
    const message = `The secret ${secretOfUrl(written)} is not an http or https address, or it holds a user name or a password.`;
    throw new StepFailure('bad_value', message);
  }
}

/** A server that quotes its address leaves out the host, and may quote only the part that is the key. */
function secretPartsOf(address: string): string[] {
  const { pathname, search, searchParams } = new URL(address.trim());
  const keys = [...pathname.split('/'), ...searchParams.values()].filter((part) => part.length >= 16);
  return [pathname + search, pathname].filter((part) => part.length > 1).concat(keys);
}

/** Checks that the request may carry its secrets, and keeps each to its hosts through redirects. */
export async function openRequestSecrets(work: Work, request: HttpRequest): Promise<RequestSecrets> {
  const { run } = work.plan;
  const written = new URL(request.url);
  const urlSecret = secretOfUrl(written);
  const { bodySecrets } = request;
  const inBody = Object.values(bodySecrets ?? {}).map(({ secret }) => secret);
  const [headerRefs = [], queryRefs = []] = [request.headers, request.secretQuery ?? {}].map((fields) =>
    Object.entries(fields).filter((entry): entry is [string, SecretRef] => typeof entry[1] !== 'string'),
  );
  const names = [...headerRefs, ...queryRefs].map(([, ref]) => ref.secret).concat(inBody, urlSecret ?? []);
  // With no secret to open, trust is never looked at.
  const trust: Trust = names.length > 0 ? await trustOf(work) : { trusted: true };
  const { platform } = work.activity;
  const address =
    urlSecret && (await openSecrets(platform, run.workspaceId, [urlSecret], trust)).get(urlSecret);
  const url = address ? addressIn(address.value, written) : written;
  const secrets = await openSecrets(platform, run.workspaceId, names, {
    ...trust,
    to: url,
    mustBeBound: true,
  });
  const open = ([field, { secret, prefix = '' }]: [string, SecretRef]): Opened => {
    const { value = '', hosts = [] } = secrets.get(secret) ?? {};
    return { field, value, hosts, sent: prefix + value };
  };
  const [inHeaders, inQuery] = [headerRefs.map(open), queryRefs.map(open)];
  const fieldsOf = (opened: Opened[]): Record<string, string> =>
    Object.fromEntries(opened.map(({ field, sent }) => [field, sent]));

  const unsendable = inHeaders.find(({ sent }) => /[^\x20-\x7e]/.test(sent));
  if (unsendable) {
    const message = `The secret for the header ${unsendable.field} has a line break or another character that a header cannot hold.`;
    throw new StepFailure('bad_value', message);
  }

  const token = request.auth === undefined ? undefined : await openToken(work, request.auth, url);
  let carried: Token | undefined;

  return {
    redact: redactorOf(
      [...secrets.values(), ...(token ? [token] : [])]
        .map(({ value }) => value)
        .concat(address ? secretPartsOf(address.value) : []),
    ),
    refusedBy: (reply) => (carried && refusesToken(reply) ? carried : undefined),
    url: withQuery(url, fieldsOf(inQuery)),
    withSecrets(hop, exposed) {
      const mayGo = ({ hosts }: { hosts: string[] }): boolean =>
        !exposed && hosts.some((host) => matchesHost(host, hop.url));
      const barred = [...inHeaders, ...inQuery].filter((secret) => !mayGo(secret));
      // Most servers copy the query into the address that they redirect to.
      const screened = new URL(hop.url);
      for (const [name, value] of hop.url.searchParams) {
        if (barred.some((secret) => value.includes(secret.value))) screened.searchParams.delete(name);
      }
      const stranded = hop.body && inBody.find((name) => !mayGo(secrets.get(name) ?? { hosts: [] }));
      if (stranded)
        throw new RequestRefused(
          `It was redirected to ${hop.url.origin}, where the secret ${stranded} in its body may not go.`,
        );
      const body =
        hop.body && bodySecrets
          ? withBodySecrets(hop.body, bodySecrets, (name) => secrets.get(name)?.value ?? '')
          : hop.body;
      carried = !exposed && token?.mayGoTo(hop.url) ? token : undefined;
      return {
        ...hop,
        url: screened,
        body,
        headers: {
          ...hop.headers,
          ...fieldsOf(inHeaders.filter(mayGo)),
          ...(carried && { authorization: `Bearer ${carried.value}` }),
        },
      };
    },
  };
}
