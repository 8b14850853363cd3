export interface GqlOptions {
  /** An API key. `null` sends no credentials. */
  key?: string | null;
  /** A `Cookie` header, sent instead of a key, with the `Origin` that a browser would add. */
  cookie?: string;
  /** Which API to ask. */
  url?: string;
  headers?: Record<string, string>;
}

export class GqlError extends Error {
  readonly code: string | undefined;

  constructor(
    message: string,
    readonly extensions: Record<string, any>,
    readonly status: number,
  ) {
    super(message);
    this.code = extensions.code;
  }
}

/** Returns the reply's `data`, or throws its first error. */
export async function postGraphql<T = any>(
  query: string,
  variables: object | undefined,
  { url, key, cookie, headers }: GqlOptions & { url: string },
): Promise<T> {
  const credentials: Record<string, string> = cookie
    ? { cookie, origin: url }
    : key
      ? { authorization: `Bearer ${key}` }
      : {};
  const response = await fetch(`${url}/graphql`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...credentials, ...headers },
    body: JSON.stringify({ query, variables }),
  });
  const text = await response.text();
  const body = response.headers.get('content-type')?.includes('json') ? JSON.parse(text) : {};
  const [error] = body.errors ?? [];
  if (error) throw new GqlError(error.message, error.extensions ?? {}, response.status);
  if (!body.data) throw new GqlError(`HTTP ${response.status}: ${text}`, {}, response.status);
  return body.data;
}
