import { parseJson, parseJsonText } from '@forge/domain';
import { createParser } from 'eventsource-parser';
import { send } from '../connection';
import { notTheApi } from '../errors';
import type { WireCall } from './wire-format';

async function* eventsIn<T>(
  text: AsyncIterable<string> | string[],
  onEvent: () => void,
): AsyncGenerator<T, void> {
  const ready: string[] = [];
  const parser = createParser({ onEvent: ({ data }) => ready.push(data) });
  async function* pieces(): AsyncGenerator<string> {
    yield* text;
    // Not every server ends its last event.
    yield '\n\n';
  }
  for await (const piece of pieces()) {
    parser.feed(piece);
    for (const data of ready.splice(0)) {
      onEvent();
      if (data.trim() !== '' && !data.startsWith('[DONE]')) yield parseJson(data) as T;
    }
  }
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
  if (response.body && response.headers.get('content-type')?.includes('text/event-stream'))
    return yield* eventsIn<T>(response.body.pipeThrough(new TextDecoderStream()), onEvent);
  const text = await response.text();
  if (/^\s*(data|event)?:/.test(text)) return yield* eventsIn<T>([text], onEvent);
  const whole = parseJsonText(text);
  if (whole === undefined || !isReply.test(text)) throw notTheApi(wanted, text);
  yield whole as T;
}
