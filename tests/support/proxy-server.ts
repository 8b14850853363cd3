import { once } from 'node:events';
import { createServer, type IncomingMessage, request } from 'node:http';
import { type AddressInfo, connect, type Socket } from 'node:net';

export const PROXY_LOGIN = { user: 'forge', password: 'open-sesame' };

export interface ProxyServer {
  /** With the user name and password that it asks for. */
  url: string;
  /** The method and target of each request that has come, such as `CONNECT 127.0.0.1:8443`. */
  seen(): string[];
  close(): Promise<void>;
}

function isLetIn({ headers }: IncomingMessage): boolean {
  return headers['proxy-authorization'] === `Basic ${btoa(`${PROXY_LOGIN.user}:${PROXY_LOGIN.password}`)}`;
}

/** A company's forward proxy. Whatever host is asked for, it goes to that port of 127.0.0.1. */
export async function startProxy(): Promise<ProxyServer> {
  const seen: string[] = [];
  const sockets = new Set<Socket>();
  const server = createServer((incoming, response) => {
    const { method, url = '', headers } = incoming;
    seen.push(`${method} ${url}`);
    if (!isLetIn(incoming)) return void response.writeHead(407).end('Who are you?');
    const { port, pathname, search } = new URL(url);
    delete headers['proxy-authorization'];
    const options = { host: '127.0.0.1', port, path: pathname + search, method, headers, agent: false };
    const onward = request(options, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode!, reply.headers)),
    );
    incoming.pipe(onward).on('error', () => response.writeHead(502).end());
    response.on('close', () => onward.destroy());
  });
  server.on('connection', (socket) => sockets.add(socket.on('error', () => undefined)));
  server.on('connect', (incoming: IncomingMessage, client: Socket) => {
    seen.push(`CONNECT ${incoming.url}`);
    const answer = (status: number) => `HTTP/1.1 ${status} Tunnel\r\n\r\n`;
    if (!isLetIn(incoming)) return void client.end(answer(407));
    const host = connect(Number(incoming.url?.split(':').at(-1)), '127.0.0.1', () => {
      client.write(answer(200));
      client.pipe(host).pipe(client);
    }).on('error', () => client.end(answer(502)));
    sockets.add(host);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://${PROXY_LOGIN.user}:${PROXY_LOGIN.password}@127.0.0.1:${(server.address() as AddressInfo).port}`,
    seen: () => [...seen],
    async close() {
      for (const socket of sockets) socket.destroy();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
