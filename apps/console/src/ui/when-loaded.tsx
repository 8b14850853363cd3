import type { ReactNode } from 'react';
import type { Loaded } from '../api/query';
import { ErrorState, Loading } from './states';

/** A query's data, with its loading and error states. */
export function WhenLoaded<Data>(props: {
  query: Loaded<Data>;
  children: (data: Data) => ReactNode;
}): ReactNode {
  const { data, error, refresh } = props.query;
  if (!data) return error ? <ErrorState error={error} onRetry={refresh} /> : <Loading />;
  return props.children(data);
}
