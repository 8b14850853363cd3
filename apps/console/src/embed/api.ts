import {
  PASS_HEADER,
  type ReplyChange,
  VISITOR_HEADER,
  type VisitorChat,
  type VisitorMessage,
} from '@forge/domain';
import { randomToken, storedToken } from './token';

const UNREACHABLE = 'The chat cannot be reached. Please check your connection and try again.';

/** Its message is for the visitor. */
export class Refusal extends Error {
  constructor(
    message: string,
    /** Nothing will work from here on. */
    readonly isFinal: boolean = false,
  ) {
    super(message);
  }
}

const headers = {
  // A browser that blocks third-party cookies may deny a frame storage too. The page then keeps the token.
  [VISITOR_HEADER]: storedToken() ?? (location.hash.slice(1) || randomToken()),
  [PASS_HEADER]: document.getElementById('root')?.dataset.pass ?? '',
  'content-type': 'application/json',
};

async function call(path: string, init: RequestInit = {}): Promise<Response> {
  const response = await fetch(`${location.pathname.replace(/\/$/, '')}/${path}`, {
    ...init,
    headers,
    credentials: 'omit',
  }).catch(() => undefined);
  if (response?.ok) return response;
  const body = (await response?.json().catch(() => undefined)) as
    { errors?: { message: string }[] } | undefined;
  const said = response?.status === 500 ? undefined : body?.errors?.[0]?.message;
  throw new Refusal(
    said ?? UNREACHABLE,
    said !== undefined && (response?.status === 403 || response?.status === 410),
  );
}

export function asRefusal(error: unknown): Refusal {
  return error instanceof Refusal ? error : new Refusal(UNREACHABLE);
}

export async function loadChat(): Promise<VisitorChat> {
  return (await (await call('chat')).json()) as VisitorChat;
}

export async function leaveConversation(): Promise<void> {
  await call('leave', { method: 'POST' });
}

/** Returns the id of its turn. */
export async function sendMessage(message: VisitorMessage): Promise<string> {
  return (
    (await (await call('messages', { method: 'POST', body: JSON.stringify(message) })).json()) as {
      id: string;
    }
  ).id;
}

/** Resolves when the stream ends, which may be before the reply has. */
export async function followReply(
  id: string,
  signal: AbortSignal,
  onChange: (change: ReplyChange) => void,
): Promise<void> {
  const reader = (await call(`replies/${id}`, { signal })).body
    ?.pipeThrough(new TextDecoderStream())
    .getReader();
  let rest = '';
  for (let read = await reader?.read(); read?.value !== undefined; read = await reader?.read()) {
    const lines = (rest + read.value).split('\n');
    rest = lines.pop() ?? '';
    for (const line of lines) onChange(JSON.parse(line) as ReplyChange);
  }
}
