const HOST = /^(\*\.)?((?:[a-z0-9_-]+\.)*[a-z0-9_-]+|\[[0-9a-f:.]+\])\.?(?::(\d{1,5}))?$/;

/** `api.example.com`, `*.example.com`, an address, or one of those with a port. */
export function isHostPattern(text: string): boolean {
  return text.length <= 260 && HOST.test(text.toLowerCase());
}

/** A pattern without a port takes any port; `*.` takes any subdomain, but not the domain itself. */
export function matchesHost(pattern: string, url: URL): boolean {
  const [, wildcard, allowed, allowedPort] = HOST.exec(pattern.toLowerCase()) ?? [];
  const [, hostWildcard, name] = HOST.exec(url.hostname) ?? [];
  const port = url.port || (url.protocol === 'https:' ? '443' : '80');
  if (!allowed || !name || hostWildcard) return false;
  if (allowedPort !== undefined && allowedPort !== port) return false;
  return wildcard ? name.endsWith(`.${allowed}`) : name === allowed;
}
