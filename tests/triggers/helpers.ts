import type { Scene } from '../support/scene';
import type { GqlOptions } from '../support/stack';
import { until } from '../support/until';

export const ECHO = { steps: [{ id: 'echo', set: { input: 'input', vars: 'vars' } }] };
export const ASK = { steps: [{ id: 'ask', approval: true }] };

const TRIGGER = 'id name version words pausedAt pauseReason nextRuns owner { name } keepsTrust signingScheme';

export async function trigger(s: Scene, kind: string, name: string, options?: GqlOptions) {
  return (await s.gql(`{ trigger(kind: ${kind}, name: "${name}") { ${TRIGGER} } }`, {}, options)).trigger;
}

/** `verb` is pause or resume. */
export async function setTrigger(s: Scene, verb: string, kind: string, name: string, options?: GqlOptions) {
  const query = `mutation { done: ${verb}Trigger(kind: ${kind}, name: "${name}") { ${TRIGGER} } }`;
  return (await s.gql(query, {}, options)).done;
}

/** Those of the schedule `tick`, oldest first. */
export async function firings(s: Scene): Promise<any[]> {
  const query = `{ firings(name: "tick", first: 100) { nodes {
    dueAt manual status reason run { id status trigger scheduledAt createdAt startedAt endedAt output actor { name } } } } }`;
  return (await s.gql(query)).firings.nodes.reverse();
}

/** Waits until there are this many firings that are as `holds` wants, and returns all. */
export function fired(s: Scene, count: number, holds = (firing: any) => firing.run?.status === 'succeeded') {
  return until(async () => firings(s).then((all) => all.filter(holds).length >= count && all), {
    timeoutMs: 60_000,
  });
}

/** Makes the webhook `hook` for `main`, and returns its address. */
export async function createHook(
  s: Scene,
  fields: object = {},
  signing?: object,
  options?: GqlOptions,
): Promise<string> {
  const query = `mutation ($definition: JSON!, $signing: SigningInput) {
    createWebhook(definition: $definition, signing: $signing) { url } }`;
  const definition = { name: 'hook', target: 'main', ...fields };
  return (await s.gql(query, { definition, signing }, options)).createWebhook.url;
}

/** Anything but text or bytes is sent as JSON. */
export async function deliver(url: string, body?: unknown, headers: Record<string, string> = {}) {
  const raw =
    body === undefined || typeof body === 'string' || body instanceof Uint8Array || body instanceof FormData;
  const response = await fetch(url, {
    method: 'POST',
    headers: { ...(!raw && { 'content-type': 'application/json' }), ...headers },
    body: raw ? (body as any) : JSON.stringify(body),
  });
  const json: any = await response.json();
  return { code: response.status, headers: response.headers, ...json, refusal: json.errors?.[0].message };
}

/** The log of the webhook `hook`, oldest first. */
export async function deliveries(s: Scene): Promise<any[]> {
  const query = '{ deliveries(name: "hook") { nodes { outcome code reason bytes run { id } } } }';
  return (await s.gql(query)).deliveries.nodes.reverse();
}

/** Oldest first. */
export async function notifications(s: Scene, options?: GqlOptions): Promise<any[]> {
  const query = '{ notifications { nodes { id event title text path readAt } } }';
  return (await s.gql(query, {}, options)).notifications.nodes.reverse();
}

export function notified(s: Scene, count: number, options?: GqlOptions): Promise<any[]> {
  return until(async () => notifications(s, options).then((all) => all.length >= count && all));
}
