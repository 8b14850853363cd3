import { hash } from 'node:crypto';
import { ImapFault } from '@forge/clients';
import { ForgeError } from '@forge/domain';
import {
  enterFolder,
  isOutage,
  LookOvertaken,
  readPlace,
  readTrigger,
  recordFailedLook,
  recordLook,
  syncSchedule,
  whyHalted,
} from '@forge/services';
import { UNEXPLAINED } from '../failures';
import type { Dependencies } from '../harness';
import { inFolderOf } from './login';
import { Look } from './look';

/** After this long a look hands back, so that a long backlog does not keep one slot of a worker. */
const STRETCH_MS = 30_000;

export type PollVerdict = 'again' | 'done';

/** One look at a mailbox's folder. Any number of these may overlap. */
export async function pollMailbox(
  { platform, draining }: Dependencies,
  id: string,
  signal: AbortSignal,
): Promise<PollVerdict> {
  const { manager } = platform.db;
  const mailbox = await readTrigger<'mailbox'>(manager, id);
  if (!mailbox) return syncSchedule(platform, id).then(() => 'done');
  const seen = await readPlace(manager, id);
  if ((await whyHalted(platform, mailbox)) || !seen) return 'done';

  try {
    return await inFolderOf(platform, mailbox, signal, async (folder, login) => {
      const source = hash(
        'sha256',
        JSON.stringify([login.server.host, login.user, login.folder]),
        'base64url',
      );
      const place = await enterFolder(manager, id, seen, { ...folder, source });
      const deadline = Date.now() + STRETCH_MS;
      const own = [login.user, platform.settings.mail?.from ?? login.user];
      const look = new Look({ platform, mailbox, folder, own, signal }, place);
      if (!(await look.catchUp(() => draining.aborted || Date.now() > deadline))) return 'again';
      await recordLook(platform, mailbox);
      return 'done';
    });
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof LookOvertaken) return 'again';
    if (isOutage(error)) throw error;
    const isExplained = error instanceof ImapFault || error instanceof ForgeError;
    if (!isExplained) platform.log.error({ err: error, triggerId: id }, 'A look at a mailbox failed');
    await recordFailedLook(platform, mailbox, isExplained ? error.message : UNEXPLAINED);
    return 'done';
  }
}
