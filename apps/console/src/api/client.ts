import { ApolloClient, ApolloLink, HttpLink, InMemoryCache } from '@apollo/client';
import { SetContextLink } from '@apollo/client/link/context';
import { ErrorLink } from '@apollo/client/link/error';
import { maskNumbers, unmaskNumbers } from '@forge/domain';
import { from, map, switchMap } from 'rxjs';
import { readError, Unreachable } from './errors';
import { withIdempotencyKeys } from './idempotency';
import { canSignInAgain, signInAgain } from './signed-out';
import { workspaceHeaders } from './workspace';

let signingOut = false;

/** Its subscriptions hear of the end first, and would ask the person to sign in again. */
export async function whileSigningOut(signOut: () => Promise<unknown>): Promise<void> {
  signingOut = true;
  await signOut().catch((error: unknown) => {
    if (readError(error).code === 'UNAUTHENTICATED') return;
    signingOut = false;
    throw error;
  });
}

/** For a refusal that may mean that the session has ended. */
export function doubtSession(): void {
  if (!signingOut) void signInAgain();
}

/** Pass as `context` where UNAUTHENTICATED means a wrong password rather than a session that ended. */
export const SIGNING_IN = { signingIn: true };

const whenSignedOut = new ErrorLink(({ error, operation, forward }) => {
  if (readError(error).code !== 'UNAUTHENTICATED' || operation.getContext().signingIn) return undefined;
  if (signingOut || !canSignInAgain()) return undefined;
  return from(signInAgain()).pipe(switchMap(() => forward(operation)));
});

const inWorkspace = new SetContextLink(() => ({ headers: workspaceHeaders() }));

/** Apollo would round a long number, which would then be shown, approved and sent back so. */
const exactNumbers = new ApolloLink((operation, forward) => forward(operation).pipe(map(unmaskNumbers)));

const http = new HttpLink({
  uri: '/graphql',
  async fetch(url, request) {
    try {
      const response = await fetch(url, request);
      return response.ok ? new Response(maskNumbers(await response.text()), response) : response;
    } catch (cause) {
      throw new Unreachable(undefined, { cause });
    }
  },
});

/** For queries and mutations. Subscriptions go through `follow`. */
export const client = new ApolloClient({
  link: ApolloLink.from([whenSignedOut, inWorkspace, withIdempotencyKeys, exactNumbers, http]),
  cache: new InMemoryCache(),
  // A refetch that joined an older request would miss the change that caused it.
  queryDeduplication: false,
  devtools: { enabled: false },
});
