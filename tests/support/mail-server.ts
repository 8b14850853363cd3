import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { type ParsedMail, simpleParser } from 'mailparser';
import { SMTPServer } from 'smtp-server';

export type Mail = ParsedMail & { recipients: string[] };

export interface MailServer {
  url: string;
  mails: Mail[];
  /** The codes that the next messages to an address are refused with. */
  refusals: Map<string, number[]>;
  to(address: string): Mail[];
  close(): Promise<void>;
}

/** A real SMTP server on loopback, which wants a password. */
export async function startMailServer(): Promise<MailServer> {
  const mails: Mail[] = [];
  const refusals = new Map<string, number[]>();
  const server = new SMTPServer({
    disabledCommands: ['STARTTLS'],
    allowInsecureAuth: true,
    disableReverseLookup: true,
    closeTimeout: 1,
    onAuth: ({ password }, _session, done) =>
      password === 'p@ss' ? done(null, { user: 'forge' }) : done(new Error('Wrong password')),
    onRcptTo({ address }, _session, done) {
      const responseCode = refusals.get(address)?.shift();
      done(responseCode ? Object.assign(new Error('Not now'), { responseCode }) : undefined);
    },
    onData(stream, { envelope }, done) {
      const recipients = envelope.rcptTo.map(({ address }) => address);
      simpleParser(stream).then((mail) => (mails.push({ ...mail, recipients }), done()), done);
    },
  });
  const listener = server.listen(0, '127.0.0.1');
  await once(listener, 'listening');
  return {
    url: `smtp://forge:p%40ss@127.0.0.1:${(listener.address() as AddressInfo).port}`,
    mails,
    refusals,
    to: (address) => mails.filter(({ recipients }) => recipients.includes(address)),
    close: () => new Promise((resolve) => server.close(resolve)),
  };
}
