import type { Json, JsonObject } from '@forge/domain';
import type { Response, ResponseOutputItem, ResponseStreamEvent } from 'openai/resources/responses/responses';
import { reportedError } from '../errors';
import type { Ending, Reply } from '../reply';
import { postForEvents } from './events';
import { responsesRequest } from './responses-request';
import type { WireFormat } from './wire-format';

type Item<Type> = Extract<ResponseOutputItem, { type: Type }>;

function ofType<Type extends ResponseOutputItem['type']>(
  items: ResponseOutputItem[],
  type: Type,
): Item<Type>[] {
  return items.filter((item): item is Item<Type> => item.type === type);
}

function textOf(messages: Item<'message'>[]): string {
  return messages
    .flatMap(({ content }) => content)
    .map((part) => (part.type === 'output_text' ? part.text : ''))
    .join('');
}

function thoughtsOf({ summary, content }: Item<'reasoning'>): string[] {
  return ((content?.length ? content : summary) ?? []).map(({ text }) => text);
}

function endingOf({ status, incomplete_details: details }: Response, items: ResponseOutputItem[]): Ending {
  const refusal = ofType(items, 'message')
    .flatMap(({ content }) => content)
    .find((part) => part.type === 'refusal');
  if (refusal) return { kind: 'declined', why: refusal.refusal };
  if (status === 'completed') return { kind: 'whole' };
  if (status === 'incomplete' && (details?.reason ?? 'max_output_tokens') === 'max_output_tokens')
    return { kind: 'cut' };
  if (details?.reason === 'content_filter') return { kind: 'filtered' };
  return { kind: 'unknown', reason: details?.reason ?? status ?? 'none was given' };
}

/** The reply as it must go back, where plain messages would lose its reasoning or its phases. */
function signedItems(items: ResponseOutputItem[]): JsonObject[] | undefined {
  const reasoning = ofType(items, 'reasoning');
  const isWorthKeeping = reasoning.length > 0 || ofType(items, 'message').some(({ phase }) => phase);
  // Reasoning that is not encrypted would be looked for at the provider, which has kept nothing.
  if (!isWorthKeeping || !reasoning.every(({ encrypted_content }) => encrypted_content)) return undefined;
  return items.map((item) => {
    if (item.type !== 'reasoning') return item as unknown as JsonObject;
    const { type, id, summary = [], encrypted_content } = item;
    return { type, id, summary, encrypted_content } as unknown as JsonObject;
  });
}

class EventReader {
  private readonly done: ResponseOutputItem[] = [];
  private hasText = false;

  constructor(
    private readonly reply: Reply,
    private readonly outputLimit: number,
  ) {}

  add(event: ResponseStreamEvent | (Response & { type?: undefined })): void {
    switch (event.type) {
      case 'response.output_text.delta':
        this.hasText = true;
        return this.reply.addText(event.delta);
      case 'response.output_item.added':
        return this.reply.count(1);
      case 'response.output_item.done':
        this.reply.count(event.item.type === 'reasoning' ? JSON.stringify(event.item).length : 1);
        return void this.done.push(event.item);
      case 'response.completed':
        return this.finish({ ...event.response, status: event.response.status ?? 'completed' });
      case 'response.incomplete':
      case 'response.failed':
        return this.finish(event.response);
      case 'error':
        throw reportedError(event as unknown as Json);
      case undefined:
        return this.finish(event);
      default:
        return;
    }
  }

  private finish(response: Response): void {
    const { reply } = this;
    const { usage, error } = response;
    reply.setUsage({
      input: usage?.input_tokens,
      output: usage?.output_tokens,
      cachedInput: usage?.input_tokens_details?.cached_tokens,
      cacheWrite: usage?.input_tokens_details?.cache_write_tokens,
    });
    if (error) throw reportedError({ error } as unknown as Json);

    const items = response.output?.length ? response.output : this.done;
    const messages = ofType(items, 'message');
    reply.addReasoning(ofType(items, 'reasoning').flatMap(thoughtsOf).join('\n\n'));
    if (!this.hasText) reply.addText(textOf(messages));
    const answers = messages.filter(({ phase }) => phase === 'final_answer');
    if (answers.length > 0 && answers.length < messages.length) reply.replaceText(textOf(answers));
    for (const [index, { call_id: id, name, arguments: args }] of ofType(items, 'function_call').entries())
      reply.addCall({ index, id, function: { name, arguments: args } });
    reply.signed = signedItems(items);
    const ending = endingOf(response, items);
    // llama.cpp calls a reply completed when it has stopped it at the limit.
    const isAtLimit = ending.kind === 'whole' && usage?.output_tokens === this.outputLimit;
    reply.ending = isAtLimit ? { kind: 'cut' } : ending;
  }
}

/** OpenAI's Responses API, with nothing stored at the provider. */
export const responses: WireFormat = async (call, reply) => {
  const body = responsesRequest(call);
  const reader = new EventReader(reply, body.max_output_tokens ?? Infinity);
  const events = postForEvents<ResponseStreamEvent>(call, {
    path: 'responses',
    body,
    wanted: 'a response',
    isReply: /"(output|error)"/,
  });
  for await (const event of events) reader.add(event);
};
