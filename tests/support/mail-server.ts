import { once } from 'node:events';
import type { AddressInfo, Socket } from 'node:net';
import { type ParsedMail, simpleParser } from 'mailparser';
import { SMTPServer } from 'smtp-server';
import { type Certificate, readCertificate } from './tls-front';

export type Mail = ParsedMail & { recipients: string[]; secure: boolean };

export interface MailServer {
  url: string;
  mails: Mail[];
  /** The codes that the next messages to an address are refused with. */
  refusals: Map<string, number[]>;
  /** What becomes of the next messages to an address: a code at their end, or a connection cut before or after it. */
  mishaps: Map<string, (number | 'cutBefore' | 'cutAfter')[]>;
  /** Called with each mail that it has taken. The sender hears nothing until it returns. */
  onMail?: (mail: Mail) => unknown;
  to(address: string): Mail[];
  close(): Promise<void>;
}

/** A real SMTP server on loopback, which wants a password. With a certificate, it wants TLS first. */
export async function startMailServer(
  certificate?: Certificate,
  scheme: 'smtp' | 'smtps' = 'smtp',
): Promise<MailServer> {
  const mails: Mail[] = [];
  const refusals = new Map<string, number[]>();
  const mishaps: MailServer['mishaps'] = new Map();
  const sockets = new Map<number | undefined, Socket>();
  const server = new SMTPServer({
    ...(certificate
      ? { ...readCertificate(certificate), secure: scheme === 'smtps' }
      : { disabledCommands: ['STARTTLS'], allowInsecureAuth: true }),
    disableReverseLookup: true,
    closeTimeout: 1,
    onAuth: ({ password }, _session, done) =>
      password === 'p@ss' ? done(null, { user: 'forge' }) : done(new Error('Wrong password')),
    onRcptTo({ address }, { remotePort }, done) {
      if (mishaps.get(address)?.[0] === 'cutBefore') {
        mishaps.get(address)!.shift();
        return void sockets.get(remotePort)!.destroy();
      }
      const responseCode = refusals.get(address)?.shift();
      done(responseCode ? Object.assign(new Error('Not now'), { responseCode }) : undefined);
    },
    onData(stream, { envelope, secure, remotePort }, done) {
      const recipients = envelope.rcptTo.map(({ address }) => address);
      simpleParser(stream).then(async (mail) => {
        const mishap = mishaps.get(recipients[0]!)?.shift();
        if (typeof mishap === 'number')
          return done(Object.assign(new Error('Not this one'), { responseCode: mishap }));
        const taken = { ...mail, recipients, secure };
        mails.push(taken);
        await self.onMail?.(taken);
        return mishap ? void sockets.get(remotePort)!.destroy() : done();
      }, done);
    },
  });
  const listener = server.listen(0, '127.0.0.1');
  // A client that distrusts the certificate hangs up, which is an error here.
  server.on('error', () => undefined);
  listener.on('connection', (socket: Socket) => sockets.set(socket.remotePort, socket));
  await once(listener, 'listening');
  const self: MailServer = {
    url: `${scheme}://forge:p%40ss@127.0.0.1:${(listener.address() as AddressInfo).port}`,
    mails,
    refusals,
    mishaps,
    to: (address) => mails.filter(({ recipients }) => recipients.includes(address)),
    close: () => new Promise((resolve) => server.close(resolve)),
  };
  return self;
}
