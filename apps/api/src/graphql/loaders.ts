import type { Context } from '@forge/services';
import DataLoader from 'dataloader';
import type { ApiRequest } from './request';

type Loader<V> = (request: ApiRequest, key: string) => Promise<V | undefined>;

/**
 * Turns one query for many keys into a function of one key, whose calls are batched within a request.
 * Nothing is kept after a batch, so neither a subscription's next event nor a second mutation reads stale data.
 */
export function defineLoader<V>(fetch: (ctx: Context, keys: string[]) => Promise<Map<string, V>>): Loader<V> {
  return (request, key) => {
    let loader = request.loaders.get(fetch) as DataLoader<string, V | undefined> | undefined;
    if (!loader) {
      const batch = async (keys: readonly string[]): Promise<(V | undefined)[]> => {
        const found = await fetch(request.context, [...new Set(keys)]);
        return keys.map((each) => found.get(each));
      };
      loader = new DataLoader(batch, { cache: false });
      request.loaders.set(fetch, loader);
    }
    return loader.load(key);
  };
}

/**
 * The same for a use case that answers a list in its order. Calls are batched together when their
 * `variant`, such as the page that they ask for, is the same.
 */
export function defineBatch<K, V, Variant = void>(
  fetch: (ctx: Context, keys: readonly K[], variant: Variant) => Promise<V[]>,
): (request: ApiRequest, key: K, variant: Variant) => Promise<V> {
  const ofRequest = new WeakMap<ApiRequest, Map<string | undefined, DataLoader<K, V>>>();
  return (request, key, variant) => {
    const loaders = ofRequest.get(request) ?? new Map<string | undefined, DataLoader<K, V>>();
    const name = JSON.stringify(variant);
    const loader =
      loaders.get(name) ??
      new DataLoader((keys: readonly K[]) => fetch(request.context, keys, variant), { cache: false });
    ofRequest.set(request, loaders.set(name, loader));
    return loader.load(key);
  };
}

export function byId<T extends { id: string }>(rows: T[]): Map<string, T> {
  return new Map(rows.map((row) => [row.id, row]));
}
