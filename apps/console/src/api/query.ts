import type { OperationVariables, TypedDocumentNode } from '@apollo/client';
import { useQuery } from '@apollo/client/react';
import { useEffect, useMemo } from 'react';
import { coalesce } from './coalesce';
import { readError } from './errors';

const REFRESH_GAP_MS = 200;
const RETRY_MS = 3000;

export interface Loaded<Data> {
  /** While new variables load, still the answer to the ones before. */
  data: Data | undefined;
  error: unknown;
  /** Fetches again. It is safe to call as often as things change. */
  refresh: () => void;
}

interface Options {
  /** False for what is large, or must not be seen stale. Default: true. */
  cache?: boolean;
}

/** A view's query. It shows what is cached while it fetches. While Forge is out of reach or failing, it keeps that and retries. */
export function useLoad<Data, Variables extends OperationVariables>(
  document: TypedDocumentNode<Data, Variables>,
  variables: NoInfer<Variables>,
  { cache = true }: Options = {},
): Loaded<Data> {
  const { data, previousData, error, refetch } = useQuery<Data, OperationVariables>(document, {
    variables,
    fetchPolicy: cache ? 'cache-and-network' : 'no-cache',
    notifyOnNetworkStatusChange: false,
  });
  const refresh = useMemo(() => coalesce(() => refetch(), REFRESH_GAP_MS), [refetch]);
  const passing =
    error !== undefined && ['UNREACHABLE', 'INTERNAL', 'UNAVAILABLE'].includes(readError(error).code);
  useRefreshEvery(passing && RETRY_MS, refresh);
  return { data: error && !passing ? undefined : (data ?? previousData), error, refresh };
}

export function useRefreshEvery(ms: number | false, refresh: () => void): void {
  useEffect(() => {
    if (ms === false) return;
    const timer = setInterval(refresh, ms);
    return () => clearInterval(timer);
  }, [ms, refresh]);
}
