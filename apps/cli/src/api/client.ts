import type { FileValue } from '@forge/domain';
import * as sdk from '@forge/sdk';
import { CliError } from '../failure';
import { resolveTarget } from './target';

export type Send = <Data, Variables>(
  operation: sdk.Operation<Data, Variables>,
  variables: NoInfer<Variables>,
) => Promise<Data>;

/** By default it tries once. Throws a CliError with the server's code, or UNREACHABLE when no answer came from Forge. */
export async function callApi<T>(
  attempt: (target: sdk.Target) => Promise<T>,
  retries: sdk.RetryOptions = { forMs: 0 },
): Promise<T> {
  try {
    // Found anew each time, as a Forge that is restarted during a wait can come back on another port.
    return await sdk.retrying(async () => attempt(await resolveTarget()), retries);
  } catch (error) {
    if (!(error instanceof sdk.ForgeClientError)) throw error;
    throw new CliError(error.code, error.message, { details: error.details });
  }
}

export const send: Send = (operation, variables) =>
  callApi((target) => sdk.request(target, operation, variables));

export function download(path: string): Promise<Buffer> {
  return callApi((target) => sdk.download(target, path));
}

export function upload(name: string, bytes: Buffer): Promise<FileValue> {
  return callApi((target) => sdk.upload(target, name, bytes));
}
