import type { Agent } from 'node:http';

/** The server that a request goes to, and as whom. */
export interface Target {
  /** From `baseUrlOf`. */
  url: string;
  key: string;
  agent?: Agent;
  /** What to do when nothing answers. */
  ifUnreachable: string;
  ifKeyRefused: string;
}

/** People give the address with a slash or `/graphql` at its end too. Undefined if it is no web address. */
export function baseUrlOf(text: string): string | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) return undefined;
  return url.origin + url.pathname.replace(/(\/graphql)?\/*$/, '');
}

/** By its characters alone. */
export function isKey(text: string): boolean {
  return /^[!-~]+$/.test(text);
}
