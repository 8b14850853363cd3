import { type ImapServer, type StandInAccount, startImapServer } from '../../support/imap-server';
import { letter } from '../../support/letters';
import { type MailServer, startMailServer } from '../../support/mail-server';
import { CUSTOMERS } from '../definitions';
import type { Effect } from '../evidence';
import { inTurn, type Order } from '../plan';
import { argsOfMail } from '../refs';

const MISHAPS = ['cutAfter', 'cutBefore', 451] as const;

/** The server that takes Forge's mail, and the one that holds its mailbox. */
export class PostOffice {
  readonly deliveries: string[] = [];
  readonly inbox: StandInAccount;
  private readonly planned = new Map<string, string | number>();

  private constructor(
    readonly smtp: MailServer,
    readonly imap: ImapServer,
  ) {
    this.inbox = imap.account('orders');
  }

  static async open(carryOut: (effect: Effect) => Promise<unknown>): Promise<PostOffice> {
    const smtp = await startMailServer();
    smtp.onMail = (mail) =>
      carryOut({
        ...argsOfMail(mail),
        via: 'mail',
        at: Date.now(),
        id: mail.messageId,
        recipients: mail.recipients,
      });
    return new PostOffice(smtp, await startImapServer());
  }

  /** It befalls the first mail that the order's run sends. */
  planMishap(order: Order): void {
    const [address, mishap] = [`${order.ticket}@${CUSTOMERS}`, inTurn(MISHAPS, order)];
    this.planned.set(address, mishap);
    this.smtp.mishaps.set(address, [mishap]);
  }

  get mishapsMet(): string[] {
    const met = [...this.planned].filter(([address]) => this.smtp.mishaps.get(address)!.length === 0);
    return met.map(([, mishap]) => `mail ${mishap}`);
  }

  /** Every second message comes twice. Before every eighth, the folder is numbered afresh. */
  async deliver(order: Order): Promise<void> {
    if (order.round % 8 === 1) await this.inbox.renumber();
    const message = letter(order.ticket);
    // A server tells the time only to the second, and the first message must not seem older than the mailbox.
    const receivedAt = new Date(Date.now() + 1000);
    for (let copies = inTurn([2, 1], order); copies > 0; copies--) {
      await this.inbox.deliver(message, receivedAt);
      this.deliveries.push(order.ticket);
    }
  }

  async close(): Promise<void> {
    this.imap.close();
    await this.smtp.close();
  }
}
