import type { OperationVariables, TypedDocumentNode } from '@apollo/client';
import { client } from './client';
import { readError } from './errors';

/** Deletes or revokes something. That it has gone already, by a try whose reply was lost or by someone else, is no failure. */
export async function remove<Variables extends OperationVariables>(
  mutation: TypedDocumentNode<unknown, Variables>,
  variables: NoInfer<Variables>,
): Promise<void> {
  try {
    await client.mutate<unknown, OperationVariables>({ mutation, variables });
  } catch (error) {
    if (readError(error).code !== 'NOT_FOUND') throw error;
  }
}
