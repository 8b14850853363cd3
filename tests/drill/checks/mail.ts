import { CUSTOMERS } from '../definitions';
import { ticketOf } from '../refs';
import type { Facts } from './facts';
import { examine, type Finding, groupBy } from './finding';

export function mailsIdentified({ effects }: Facts): Finding {
  const mails = effects.filter(({ via }) => via === 'mail');
  const byId = groupBy(mails, ({ id }) => id);
  return examine(
    groupBy(mails, ({ ref }) => ref),
    function* ([ref, copies]) {
      const ids = new Set(copies.map(({ id }) => id));
      if (ids.size > 1) yield `${ref} was sent under ${ids.size} Message-IDs`;
      if (byId.of(copies[0]!.id).some((mail) => mail.ref !== ref))
        yield `${ref} shares its Message-ID with another mail`;
      for (const { recipients = [] } of copies)
        if (recipients.join() !== `${ticketOf(ref)}@${CUSTOMERS}`)
          yield `${ref} went to ${recipients.join(' and ')}`;
    },
  );
}

export function messagesAccountedFor({ deliveries, mailboxLog, runsOfTicket }: Facts): Finding {
  const log = groupBy(mailboxLog, ({ ticket }) => ticket);
  return examine(
    groupBy(deliveries, (ticket) => ticket),
    function* ([ticket, copies]) {
      const runs = runsOfTicket.of(ticket);
      if (runs.length !== 1) return yield `${ticket} has ${runs.length} runs`;
      const outcomes = log
        .of(ticket)
        .map(({ outcome }) => outcome)
        .sort()
        .join(', ');
      if (outcomes !== copies.map((_, index) => (index === 0 ? 'accepted' : 'duplicate')).join(', '))
        yield `${ticket} came ${copies.length} times, and the log says: ${outcomes}`;
      else if (!log.of(ticket).some(({ runId }) => runId === runs[0]!.id))
        yield `${ticket} is logged without its run`;
    },
  );
}
