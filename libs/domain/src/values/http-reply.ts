import type { HttpRequest } from './http-request';
import type { JsonObject } from './json';

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"`;
/** An address, a parameter, or stray quoted text, in which neither counts. */
const LINK_TOKEN = new RegExp(
  String.raw`<([^<>]*)>|;\s*([\w*-]+)\s*=\s*(${QUOTED}|[^\s;,"]*)|${QUOTED}`,
  'g',
);

/** The first address of each relation in a Link header (RFC 8288). */
function linksIn(header: string, base: URL): Map<string, URL> {
  const links = new Map<string, URL>();
  let address: string | undefined;
  for (const [, target, name, value = ''] of header.matchAll(LINK_TOKEN)) {
    address = target ?? address;
    if (name?.toLowerCase() !== 'rel' || address === undefined || !URL.canParse(address, base.href)) continue;
    for (const relation of value.toLowerCase().match(/[^\s"]+/g) ?? []) {
      if (!links.has(relation)) links.set(relation, new URL(address, base));
    }
    address = undefined;
  }
  return links;
}

/** The `headers` and `links` that a request asked to have in its output. One that the reply lacks is left out. */
export function headersOutput(
  { responseHeaders, secretQuery = {} }: Pick<HttpRequest, 'responseHeaders' | 'secretQuery'>,
  reply?: { url: URL; headers: Record<string, string | string[] | undefined> },
): JsonObject {
  if (!responseHeaders) return {};
  const received = new Map(Object.entries(reply?.headers ?? {}));
  const headers = Object.fromEntries(
    responseHeaders.flatMap((name) => {
      const value = received.get(name);
      return value === undefined ? [] : [[name, value]];
    }),
  );
  if (!responseHeaders.includes('link')) return { headers };
  const links = [...(reply ? linksIn(String(headers.link ?? ''), reply.url) : [])].map(([relation, url]) => {
    // The secret would be redacted, and the step that follows the link adds it again.
    for (const name of Object.keys(secretQuery))
      if (url.searchParams.has(name)) url.searchParams.delete(name);
    return [relation, url.href] as const;
  });
  return { headers, links: Object.fromEntries(links) };
}
