import { ImapFault } from '@forge/clients';
import {
  cameTogether,
  findRenumbered,
  type KnownMessage,
  LIMITS,
  type MessageHead,
  wasThereBefore,
} from '@forge/domain';
import {
  countTry,
  findKnownMessages,
  findQueuedMessages,
  giveUpQueued,
  isOutage,
  LookOvertaken,
  type Passed,
  passOver,
  type FolderPlace,
  setAside,
} from '@forge/services';
import type { EntityManager } from 'typeorm';
import { UNEXPLAINED } from '../failures';
import { dealWith, type OpenMailbox, readMessage } from './message';

const BATCH = 200;

/** All that is known of a message whose head the server would not give. */
function unknownHead(uid: number): MessageHead {
  return {
    uid,
    key: '',
    hasId: false,
    isDistinct: false,
    receivedAt: new Date(),
    size: 0,
    from: '',
    subject: '',
  };
}

/** Goes through a folder in order, from the mailbox's place in it. */
export class Look {
  private readonly db: EntityManager;
  private readonly id: string;

  constructor(
    private readonly open: OpenMailbox,
    private place: FolderPlace,
  ) {
    this.db = open.platform.db.manager;
    this.id = open.mailbox.id;
  }

  /** False if it stopped before the end. Throws ImapFault and LookOvertaken. */
  async catchUp(mustStop: () => boolean): Promise<boolean> {
    const { folder } = this.open;
    const uids = await folder.uidsAfter(this.place.lastUid);
    // After a failure they are asked for one by one, to find the message that is at fault.
    const size = this.place.tries > 0 ? 1 : BATCH;
    for (let from = 0; from < uids.length; from += size) {
      if (!(await this.goThrough(uids.slice(from, from + size), mustStop))) return false;
    }
    await this.pass(folder.nextUid - 1);
    for (const known of await findQueuedMessages(this.db, this.id)) {
      if (mustStop()) return false;
      await this.readAgain(known);
    }
    return true;
  }

  private async goThrough(uids: number[], mustStop: () => boolean): Promise<boolean> {
    const [first = 0] = uids;
    const alone = uids.length === 1 ? unknownHead(first) : undefined;
    const heads = await this.trying(alone, () => this.open.folder.heads(uids));
    const known = await findKnownMessages(
      this.db,
      this.id,
      heads.map(({ key }) => key),
    );

    let passed: Passed = { renumbered: [], old: [] };
    for (const head of heads) {
      const same = findRenumbered(head, known, this.place);
      const mayBeKnown = known.some(({ key, epoch }) => key === head.key && epoch !== this.place.epoch);
      if (same) {
        passed.renumbered.push(this.recognise(same, head));
      } else if (!mayBeKnown && wasThereBefore(head, this.place)) {
        passed.old.push(head);
      } else {
        if (passed.renumbered.length + passed.old.length > 0) await this.pass(head.uid - 1, passed);
        passed = { renumbered: [], old: [] };
        if (mustStop()) return false;
        await this.trying(head, () => this.read(head, known));
      }
    }
    await this.pass(uids.at(-1) ?? first, passed);
    return !mustStop();
  }

  private async read(head: MessageHead, known: KnownMessage[]): Promise<void> {
    const reading = await readMessage(this.open, head);
    if (!reading) return;
    const same = findRenumbered(head, known, this.place, 'fault' in reading ? '' : reading.digest);
    if (same) return this.pass(head.uid, { renumbered: [this.recognise(same, head)], old: [] });
    if (wasThereBefore(head, this.place)) return this.pass(head.uid, { renumbered: [], old: [head] });
    await dealWith(this.open, { mailbox: this.open.mailbox, place: this.place, head }, reading);
    this.place = { ...this.place, lastUid: head.uid };
  }

  /** No other message of this look can now be taken for the known one. */
  private recognise(known: KnownMessage, head: MessageHead): Passed['renumbered'][number] {
    known.epoch = this.place.epoch;
    if (cameTogether(known, head)) this.place = { ...this.place, keepsDates: true };
    return { id: known.id, uid: head.uid, receivedAt: head.receivedAt };
  }

  private async readAgain({ id, epoch, uid }: KnownMessage): Promise<void> {
    const { platform, mailbox, folder } = this.open;
    try {
      const [head] = epoch === this.place.epoch ? await folder.heads([uid]) : [];
      const reading = head && (await readMessage(this.open, head));
      if (!reading) return await giveUpQueued(platform, mailbox, id, 'It is no longer in the folder.');
      await dealWith(this.open, { mailbox, place: this.place, head, queuedId: id }, reading);
    } catch (error) {
      if (this.isNoFaultOfMessage(error)) throw error;
      await giveUpQueued(platform, mailbox, id, this.whyUnread(error));
      throw new LookOvertaken();
    }
  }

  private async pass(uid: number, passed: Passed = { renumbered: [], old: [] }): Promise<void> {
    if (uid <= this.place.lastUid) return;
    await passOver(this.db, this.id, this.place, uid, passed);
    this.place = { ...this.place, lastUid: uid };
  }

  /** A message at which several looks have failed is refused, so that it does not hold up the rest. */
  private async trying<T>(head: MessageHead | undefined, work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      if (this.isNoFaultOfMessage(error)) throw error;
      if ((await countTry(this.db, this.id, this.place)) < LIMITS.mailboxTries || !head) throw error;
      const { platform, mailbox } = this.open;
      await setAside(
        platform,
        { mailbox, place: this.place, head },
        { outcome: 'refused', reason: this.whyUnread(error) },
      );
      // The server may have hung up, so the rest are left to a new connection.
      throw new LookOvertaken();
    }
  }

  private isNoFaultOfMessage(error: unknown): boolean {
    return error instanceof LookOvertaken || this.open.signal.aborted || isOutage(error);
  }

  private whyUnread(error: unknown): string {
    if (error instanceof ImapFault) return `It could not be fetched. ${error.message}`;
    this.open.platform.log.error({ err: error, triggerId: this.id }, 'A message could not be read');
    return UNEXPLAINED;
  }
}
