import { type ErrorCode, type FileValue, ForgeError, formatLimit, isFileValue, LIMITS } from '@forge/domain';
import { Unreachable } from './errors';
import { canSignInAgain, signInAgain } from './signed-out';
import { workspaceHeaders } from './workspace';

interface Refusal {
  errors?: { message: string; extensions?: { code?: ErrorCode } }[];
}

function unreachable(cause: unknown): never {
  throw new Unreachable(undefined, { cause });
}

function refusalOf({ status }: Response, reply: unknown): ForgeError {
  const [error] = (reply as Refusal).errors ?? [];
  return new ForgeError(
    error?.extensions?.code ?? 'UNAVAILABLE',
    error?.message ?? `The server answered HTTP ${status}.`,
  );
}

/** Stores a file for a run to be given. Sending it twice does no harm: the one that no run takes is deleted. */
export async function uploadFile(file: File): Promise<FileValue> {
  if (file.size > LIMITS.runFileBytes)
    throw new ForgeError('TOO_LARGE', `It is larger than the limit of ${formatLimit(LIMITS.runFileBytes)}.`);
  const response = await fetch(`/files?name=${encodeURIComponent(file.name.toWellFormed() || 'file')}`, {
    method: 'POST',
    headers: { ...workspaceHeaders(), 'content-type': file.type || 'application/octet-stream' },
    body: file,
  }).catch(unreachable);
  if (response.status === 401 && canSignInAgain()) return signInAgain().then(() => uploadFile(file));
  const reply = (await response.json().catch(() => ({}))) as unknown;
  if (isFileValue(reply)) return reply;
  throw refusalOf(response, reply);
}

/** What the API has at a path outside GraphQL, once all of it has come. */
export async function fetchFile(path: string): Promise<Blob> {
  const response = await fetch(path, { headers: workspaceHeaders() }).catch(unreachable);
  if (response.status === 401 && canSignInAgain()) return signInAgain().then(() => fetchFile(path));
  if (response.ok) return response.blob().catch(unreachable);
  throw refusalOf(response, await response.json().catch(() => ({})));
}
