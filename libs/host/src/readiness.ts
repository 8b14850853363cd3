import { get } from 'node:http';

export function isApiReady(url: string): Promise<boolean> {
  return new Promise((resolve) => {
    // Not the global agent, which Node can be told to send through a proxy.
    get(`${url}/readyz`, { agent: false, signal: AbortSignal.timeout(5000) }, (response) => {
      resolve(response.resume().statusCode === 200);
    }).on('error', () => resolve(false));
  });
}
