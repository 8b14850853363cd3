import type { Hop } from '@forge/clients';
import {
  type HttpRequest,
  matchesHost,
  type Redactor,
  redactorOf,
  type SecretRef,
  withQuery,
} from '@forge/domain';
import { openSecrets } from '@forge/services';
import { isStillTrusted } from '@forge/services/journal';
import { StepFailure } from '../failures';
import type { Work } from '../work/work';

export interface RequestSecrets {
  redact: Redactor;
  /** With the secrets of its query. */
  url: URL;
  withSecrets: (hop: Hop, exposed: boolean) => Hop;
}

interface Opened {
  /** The header or parameter. */
  field: string;
  value: string;
  sent: string;
  hosts: string[];
}

/** Checks that the request may carry its secrets, and keeps each to its hosts through redirects. */
export async function openRequestSecrets(work: Work, request: HttpRequest): Promise<RequestSecrets> {
  const { run } = work.plan;
  const url = new URL(request.url);
  const [headerRefs = [], queryRefs = []] = [request.headers, request.secretQuery ?? {}].map((fields) =>
    Object.entries(fields).filter((entry): entry is [string, SecretRef] => typeof entry[1] !== 'string'),
  );
  const names = [...headerRefs, ...queryRefs].map(([, ref]) => ref.secret);
  const trusted = names.length > 0 && work.trusted && (await isStillTrusted(work.db, run, work.vouchers));
  const secrets = await openSecrets(work.scope.platform, run.workspaceId, names, {
    trusted,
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

  return {
    redact: redactorOf([...secrets.values()].map(({ value }) => value)),
    url: withQuery(url, fieldsOf(inQuery)),
    withSecrets(hop, exposed) {
      const mayGo = ({ hosts }: Opened): boolean =>
        !exposed && hosts.some((host) => matchesHost(host, hop.url));
      const barred = [...inHeaders, ...inQuery].filter((secret) => !mayGo(secret));
      // Most servers copy the query into the address that they redirect to.
      const screened = new URL(hop.url);
      for (const [name, value] of hop.url.searchParams) {
        if (barred.some((secret) => value.includes(secret.value))) screened.searchParams.delete(name);
      }
      return { ...hop, url: screened, headers: { ...hop.headers, ...fieldsOf(inHeaders.filter(mayGo)) } };
    },
  };
}
