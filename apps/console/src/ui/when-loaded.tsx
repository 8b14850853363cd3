import type { ReactNode } from 'react';
import type { Loaded } from '../api/query';
import { ErrorState, Loading } from './states';

/** In place of a query's data, while there is none. */
export function Unloaded({ error, refresh }: Omit<Loaded<unknown>, 'data'>): ReactNode {
  return error ? <ErrorState error={error} onRetry={refresh} /> : <Loading />;
}

/** A query's data, with its loading and error states. */
export function WhenLoaded<Data>(props: {
  query: Loaded<Data>;
  children: (data: Data) => ReactNode;
}): ReactNode {
  const { query, children } = props;
  return query.data ? children(query.data) : <Unloaded {...query} />;
}
