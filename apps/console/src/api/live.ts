import { CombinedGraphQLErrors, type TypedDocumentNode } from '@apollo/client';
import { type GraphQLFormattedError, print } from 'graphql';
import { useEffect, useEffectEvent } from 'react';
import { doubtSession } from './client';
import { readError } from './errors';
import { setConnection, socket } from './socket';

const LONGEST_PAUSE_MS = 5000;

let followers = 0;

interface Following<Data, Variables> {
  /** Asked again at each reconnection, so that a cursor can move on. */
  variables: () => Variables;
  onData: (data: Data) => void;
}

/** Subscribes, and again after each dropped connection, until the server ends or refuses it. Returns how to stop. */
export function follow<Data, Variables extends Record<string, unknown>>(
  document: TypedDocumentNode<Data, Variables>,
  { variables, onData }: Following<Data, NoInfer<Variables>>,
): () => void {
  let failures = 0;
  let stopped = false;
  let cancel: () => void;

  function subscribe(): void {
    cancel = socket.subscribe<Data>(
      { query: print(document), variables: variables() },
      {
        next({ data }) {
          failures = 0;
          if (data) onData(data);
        },
        error(reason) {
          const errors = Array.isArray(reason) && (reason as GraphQLFormattedError[]);
          const code = errors ? readError(new CombinedGraphQLErrors({ errors })).code : 'UNREACHABLE';
          if (stopped || !['UNREACHABLE', 'INTERNAL', 'UNAVAILABLE', 'UNAUTHENTICATED'].includes(code))
            return;
          if (code === 'UNAUTHENTICATED') {
            doubtSession();
            // A connection keeps the session that it was opened with.
            socket.terminate();
          }
          // Spread out, so that a restarted server is not met by every tab at once.
          const pause = Math.min(250 * 2 ** failures++, LONGEST_PAUSE_MS) * (0.5 + Math.random() / 2);
          const timer = setTimeout(subscribe, pause);
          cancel = () => clearTimeout(timer);
        },
        complete: () => undefined,
      },
    );
  }

  followers++;
  subscribe();
  return () => {
    stopped = true;
    cancel();
    // With nothing left to reconnect, the notice would never go.
    if (--followers === 0) setConnection('up');
  };
}

/**
 * Follows a subscription that says when something has changed. Those send once as soon as they start, so a list
 * that passes its `refresh` also catches up after a dropped connection.
 */
export function useLive<Data, Variables extends Record<string, unknown>>(
  document: TypedDocumentNode<Data, Variables>,
  onChange: (data: Data) => void,
  variables?: NoInfer<Variables>,
): void {
  const notify = useEffectEvent(onChange);
  const given = JSON.stringify(variables ?? {});
  useEffect(
    () =>
      follow(document, { variables: () => JSON.parse(given) as Variables, onData: (data) => notify(data) }),
    [document, given],
  );
}
