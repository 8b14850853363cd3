import { keepSlackSocket, type SlackAccess } from '@forge/clients';
import { ForgeError, messageOf } from '@forge/domain';
import { repeatChore } from '../platform/chores';
import type { Platform } from '../platform/platform';
import { accessOf, listSlackApps, type SlackApp } from './app';
import { receiveClick } from './clicks';

const LOOK_EVERY_MS = 5000;

/** Channels that share an app share its socket, since Slack sends a click down any one of an app's. */
function keyOf({ apiUrl, token }: SlackAccess): string {
  return `${apiUrl} ${token}`;
}

/** Keeps a connection to each Slack app that uses Socket Mode, until the signal aborts. Every API does. */
export function keepSlackSockets(platform: Platform, signal: AbortSignal): void {
  const open = new Map<string, AbortController>();
  repeatChore(platform, signal, {
    name: 'look for Slack apps',
    everyMs: LOOK_EVERY_MS,
    run: () => reconcile(platform, open, signal),
  });
}

/** Undefined if it has no app token, or none that may be used. The channel's test says which. */
async function socketAccessOf(platform: Platform, app: SlackApp): Promise<SlackAccess | undefined> {
  if (!app.channel.appToken) return undefined;
  return accessOf(platform, app, 'appToken').catch((error: unknown) => {
    if (error instanceof ForgeError) return undefined;
    throw error;
  });
}

async function reconcile(
  platform: Platform,
  open: Map<string, AbortController>,
  signal: AbortSignal,
): Promise<void> {
  const wanted = new Set<string>();
  for (const app of await listSlackApps(platform.db.manager, null)) {
    const access = await socketAccessOf(platform, app);
    if (!access) continue;
    const key = keyOf(access);
    wanted.add(key);
    if (open.has(key)) continue;
    const closing = new AbortController();
    open.set(key, closing);
    void listen(platform, app, access, AbortSignal.any([signal, closing.signal]));
  }
  for (const [key, closing] of open) {
    if (wanted.has(key)) continue;
    closing.abort();
    open.delete(key);
  }
}

function listen(platform: Platform, app: SlackApp, access: SlackAccess, signal: AbortSignal): Promise<void> {
  const warn = (message: string): void =>
    platform.log.warn({ workspaceId: app.workspaceId }, `The Slack channel ${app.channel.name}: ${message}`);
  // Or one workspace's app could answer for another's.
  const whyUnproven = async (clicked: SlackApp): Promise<string | undefined> => {
    const own = await socketAccessOf(platform, clicked);
    return own && keyOf(own) === keyOf(access) ? undefined : "A click came for another app's card.";
  };
  return keepSlackSocket(
    access,
    {
      onInteraction: (payload) =>
        receiveClick(platform, payload, whyUnproven).catch((error: unknown) => warn(messageOf(error))),
      onTrouble: (cause) => warn(`Socket Mode is not connected. ${cause}`),
    },
    signal,
  );
}
