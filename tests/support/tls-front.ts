import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync } from 'node:fs';
import { type AddressInfo, connect } from 'node:net';
import { join } from 'node:path';
import { createServer } from 'node:tls';
import { runFolder } from './build';

interface TlsFront {
  host: string;
  /** The certificate's file, for NODE_EXTRA_CA_CERTS. */
  certificate: string;
  close(): void;
}

export interface Certificate {
  key: string;
  certificate: string;
}

export function readCertificate({ key, certificate }: Certificate) {
  return { key: readFileSync(key), cert: readFileSync(certificate) };
}

/** The files of a new certificate for a loopback address, which is its own authority. */
export function makeCertificate(address = '127.0.0.1'): Certificate {
  const folder = mkdtempSync(join(runFolder(), 'tls-'));
  const [key, certificate] = [join(folder, 'key.pem'), join(folder, 'certificate.pem')];
  const command = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=test -addext subjectAltName=IP:${address}`;
  execFileSync('openssl', [...command.split(' '), '-keyout', key, '-out', certificate], { stdio: 'ignore' });
  return { key, certificate };
}

/** Serves TLS at a loopback address, and hands each connection on to the port of `url`. */
export async function startTlsFront(url: string, address = '127.0.0.1'): Promise<TlsFront> {
  const { key, certificate } = makeCertificate(address);
  const server = createServer(readCertificate({ key, certificate }), (client) => {
    const host = connect(Number(new URL(url).port), '127.0.0.1').on('error', () => client.destroy());
    client.on('error', () => host.destroy());
    client.pipe(host).pipe(client);
  });
  await once(server.listen(0, address), 'listening');
  const host = `${address}:${(server.address() as AddressInfo).port}`;
  return { host, certificate, close: () => void server.close() };
}
