import { matchesHost } from './hosts';

/** A host, with its port if it has one. A wildcard takes a domain, and never all of `.com`. */
export const SITE = /^(\*\.(?=localhost|[^.]+\.))?([a-z0-9-]+\.)*[a-z0-9-]+(:\d{1,5})?$/;

/** A site as people type or paste it, as a host. What is no address comes back as it is, for `SITE` to refuse. */
export function siteOf(typed: string): string {
  const [, wildcard = '', host = '', port = ''] =
    /^(?:https?:\/\/|\/\/)?(\*\.)?([^\s/?#:@*\\]+?)\.?(:\d+)?(?:[/?#]\S*)?$/i.exec(typed.trim()) ?? [];
  // A name in another script is sent as Punycode.
  return URL.canParse(`http://${host}`) ? wildcard + new URL(`http://${host}`).hostname + port : typed;
}

export function isAllowedSite(sites: string[], origin: string): boolean {
  const url = URL.canParse(origin) ? new URL(origin) : undefined;
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') return false;
  return sites.some((site) => matchesHost(site, url));
}

/** The same sites, as a content security policy writes them. */
export function frameAncestorsOf(sites: string[]): string[] {
  return sites.flatMap((site) =>
    ['https', 'http'].map((scheme) => `${scheme}://${site}${site.includes(':') ? '' : ':*'}`),
  );
}
