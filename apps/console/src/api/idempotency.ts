import { ApolloLink } from '@apollo/client';
import { OperationTypeNode } from 'graphql';
import { catchError, tap } from 'rxjs';
import { readError, Unanswered } from './errors';

/** After one of these, asking for the same thing again means a new one. */
const UNDOES = /^(cancel|delete|remove|rename|revoke)/;

/** The last request of each action on each thing, for as long as it has not been seen to succeed. */
const unconfirmed = new Map<string, { variables: string; key: string }>();

/** Gives every mutation an Idempotency-Key, and the same one when a person sends it again after its reply was lost. */
export const withIdempotencyKeys = new ApolloLink((operation, forward) => {
  if (operation.operationType !== OperationTypeNode.MUTATION) return forward(operation);
  const { operationName, variables: given } = operation;
  const action = JSON.stringify([operationName, given.id ?? given.runId ?? given.name]);
  const variables = JSON.stringify(given);
  const last = unconfirmed.get(action);
  const key = last?.variables === variables ? last.key : newKey();
  unconfirmed.set(action, { variables, key });
  const { headers } = operation.getContext() as { headers?: Record<string, string> };
  operation.setContext({ headers: { ...headers, 'idempotency-key': key } });

  return forward(operation).pipe(
    tap(({ data, errors }) => {
      if (errors?.length || !data) return;
      if (Object.keys(data).some((field) => UNDOES.test(field))) unconfirmed.clear();
      else if (unconfirmed.get(action)?.key === key) unconfirmed.delete(action);
    }),
    catchError((cause: unknown) => {
      throw readError(cause).code === 'UNREACHABLE' ? new Unanswered(undefined, { cause }) : cause;
    }),
  );
});

/** Not `crypto.randomUUID`, which a page that is served over plain HTTP lacks. */
function newKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join('-');
}
