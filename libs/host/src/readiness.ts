import { get } from 'node:http';
import { json } from 'node:stream/consumers';

interface Readiness {
  status?: string;
  checks?: Record<string, boolean>;
}

/** Empty if there is no such answer. */
function askReadiness(url: string): Promise<Readiness> {
  return new Promise<Readiness>((resolve, reject) => {
    // Not the global agent, which Node can be told to send through a proxy.
    get(`${url}/readyz`, { agent: false, signal: AbortSignal.timeout(5000) }, (response) => {
      resolve(json(response) as Promise<Readiness>);
    }).on('error', reject);
  }).catch(() => ({}));
}

export async function isApiReady(url: string): Promise<boolean> {
  return (await askReadiness(url)).status === 'ok';
}

/** Ready, or waiting only for a worker to resume the runs, which a start must not wait for. */
export async function hasApiStarted(url: string): Promise<boolean> {
  const { status, checks = {} } = await askReadiness(url);
  const failing = Object.keys(checks).filter((name) => !checks[name]);
  return status === 'ok' || failing.join() === 'recovered';
}
