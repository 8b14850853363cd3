import { text as readText } from 'node:stream/consumers';
import { parseJson, parseJsonText } from '@forge/domain';
import { createParser } from 'eventsource-parser';
import { send } from '../connection';
import { notTheApi } from '../errors';
import type { WireCall } from './wire-format';

/** Not every server ends its last event. */
const LAST_END = '\n\n';

/** Gives the events that each piece of a stream completes. */
function eventReader<T>(onEvent: () => void): (piece: string) => Generator<T, void> {
  const ready: string[] = [];
  const parser = createParser({ onEvent: ({ data }) => ready.push(data) });
  return function* (piece) {
    parser.feed(piece);
    for (const data of ready.splice(0)) {
      onEvent();
      if (data.trim() !== '' && !data.startsWith('[DONE]')) yield parseJson(data) as T;
    }
  };
}

/**
 * Posts to one of OpenAI's two APIs, and gives the events of its answer. Some gateways do not stream, and then the one
 * event is the whole reply, which `isReply` tells from any other JSON.
 */
export async function* postForEvents<T>(
  { endpoint, signal, onEvent }: WireCall,
  { path, body, wanted, isReply }: { path: string; body: object; wanted: string; isReply: RegExp },
): AsyncGenerator<T> {
  const response = await send(endpoint, { path, body: JSON.stringify(body), signal });
  const read = eventReader<T>(onEvent);
  if (response.streams) {
    const decoder = new TextDecoder();
    for await (const bytes of response.body as AsyncIterable<Buffer>)
      for (const event of read(decoder.decode(bytes, { stream: true }))) yield event;
    return yield* read(decoder.decode() + LAST_END);
  }
  const text = await readText(response.body);
  if (/^\s*(data|event)?:/.test(text)) return yield* read(text + LAST_END);
  const whole = parseJsonText(text);
  if (whole === undefined || !isReply.test(text)) throw notTheApi(wanted, text);
  yield whole as T;
}
