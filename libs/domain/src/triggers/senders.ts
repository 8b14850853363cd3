import { isJsonObject, type Json, objectOf, stringOf } from '../values/json';
import { parseJsonText } from '../values/json-text';
import type { SigningScheme } from './names';

// The habits of well-known senders. Each is known by what it sends, so that it also works with no signing secret.

interface Sent {
  /** By their names in lower case. */
  headers: Record<string, string>;
  body: Json;
  /** The webhook's. */
  scheme?: SigningScheme | null;
}

/** A sender's test of the address, which starts no run. */
export interface Handshake {
  /** For the webhook's log. */
  reason: string;
  /** What the sender wants back. */
  challenge?: string;
}

interface Understood {
  body: Json;
  handshake?: Handshake;
  /** What stays the same when the sender tries again. */
  eventId?: string;
  /** Slack shows the answer to the person who used a command, a button or a form. */
  answerIsShown?: true;
}

/** A form whose field `payload` holds the JSON. */
function unwrapped({ headers, body }: Sent): Json {
  const isForm = /urlencoded/i.test(headers['content-type'] ?? '');
  const payload = isForm ? parseJsonText(stringOf(objectOf(body).payload)) : undefined;
  return isJsonObject(payload) ? payload : body;
}

function idOf(sender: string, id: Json | undefined): string | undefined {
  return stringOf(id) ? `${sender} ${stringOf(id)}` : undefined;
}

function slack(sent: Sent): Understood | undefined {
  const { type, challenge, event_id: eventId } = objectOf(sent.body);
  if (type === 'url_verification' && typeof challenge === 'string')
    return { body: sent.body, handshake: { reason: 'Slack verified the address.', challenge } };
  if (type === 'event_callback') return { body: sent.body, eventId: idOf('slack', eventId) };
  if (!sent.headers['x-slack-signature']) return undefined;
  const body = unwrapped(sent);
  const isForm = /urlencoded/i.test(sent.headers['content-type'] ?? '');
  return isForm ? { body, eventId: idOf('slack', objectOf(body).trigger_id), answerIsShown: true } : { body };
}

function github(sent: Sent): Understood | undefined {
  const event = sent.headers['x-github-event'];
  if (event === undefined && sent.scheme !== 'github') return undefined;
  const body = unwrapped(sent);
  return event === 'ping' ? { body, handshake: { reason: 'GitHub tested the address.' } } : { body };
}

function stripe({ headers, body }: Sent): Understood | undefined {
  return headers['stripe-signature'] ? { body, eventId: idOf('stripe', objectOf(body).id) } : undefined;
}

function pagerDuty({ headers, body }: Sent): Understood | undefined {
  if (!headers['x-pagerduty-signature']) return undefined;
  const { id, event_type: type } = objectOf(objectOf(body).event);
  return type === 'pagey.ping'
    ? { body, handshake: { reason: 'PagerDuty tested the address.' } }
    : { body, eventId: idOf('pagerduty', id) };
}

export function understandDelivery(sent: Sent): Understood {
  return github(sent) ?? stripe(sent) ?? pagerDuty(sent) ?? slack(sent) ?? { body: sent.body };
}

/** Slack checks the certificate of a command's address with a form that it does not sign. */
export function isSlackCertificateCheck(start: string): boolean {
  return /^(token=[\w-]*&)?ssl_check=1(&token=[\w-]*)?$/.test(start);
}
