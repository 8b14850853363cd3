import { createClient } from 'graphql-ws';
import { WebSocket } from 'ws';
import { GqlError, type GqlOptions } from './graphql';

/**
 * Yields the `data` of each event of an operation over graphql-ws, and throws its first error.
 * A refused connection throws UNAUTHENTICATED. Leaving the loop closes the socket.
 */
export async function* overWebsocket<T = any>(
  query: string,
  variables: object | undefined,
  { url, key, cookie, headers: { origin = '', ...params } = {} }: GqlOptions & { url: string },
): AsyncGenerator<T> {
  class BrowserLikeSocket extends WebSocket {
    constructor(address: string, protocol: string) {
      super(address, protocol, { headers: cookie ? { cookie, origin: origin || url } : {} });
    }
  }
  const client = createClient({
    url: `${url.replace(/^http/, 'ws')}/graphql`,
    webSocketImpl: BrowserLikeSocket,
    connectionParams: { ...(key && !cookie && { authorization: `Bearer ${key}` }), ...params },
    retryAttempts: 0,
  });
  try {
    for await (const { data, errors } of client.iterate({ query, variables: { ...variables } })) {
      if (errors) throw errors;
      yield data as T;
    }
  } catch (thrown: any) {
    if (Array.isArray(thrown)) throw new GqlError(thrown[0].message, thrown[0].extensions ?? {}, 200);
    if (typeof thrown.code !== 'number') throw thrown;
    throw new GqlError(thrown.reason, thrown.code === 4403 ? { code: 'UNAUTHENTICATED' } : {}, thrown.code);
  } finally {
    await client.dispose();
  }
}

export async function firstEvent<T = any>(...args: Parameters<typeof overWebsocket>): Promise<T> {
  for await (const data of overWebsocket<T>(...args)) return data;
  throw new Error('The operation ended with no event.');
}
