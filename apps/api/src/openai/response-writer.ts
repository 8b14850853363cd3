import { type Answer, type Answering, answerOf, secondsOf, streamAnswer } from './answer';
import type { ErrorBody } from './errors';

/** What a response repeats of its request. */
interface Echoed {
  model: string;
  instructions?: string | null;
  previous_response_id?: string | null;
  metadata?: object | null;
  text?: { format?: object | null } | null;
}

function partOf(text: string): object {
  return { type: 'output_text', text, annotations: [], logprobs: [] };
}

function messageOf({ run }: Answering, text?: string): object {
  const [status, content] = text === undefined ? ['in_progress', []] : ['completed', [partOf(text)]];
  return { id: `msg_${run.id}`, type: 'message', role: 'assistant', status, content };
}

function completed(answering: Answering, { text, inputTokens, outputTokens }: Answer): object {
  const usage = {
    input_tokens: inputTokens,
    input_tokens_details: { cached_tokens: 0 },
    output_tokens: outputTokens,
    output_tokens_details: { reasoning_tokens: 0 },
    total_tokens: inputTokens + outputTokens,
  };
  return { status: 'completed', output: [messageOf(answering, text)], usage };
}

/** Writes one reply of the Responses API, whose output is always one message with one text. */
export class ResponseWriter {
  private sequence = 0;

  constructor(private readonly given: Echoed) {}

  async sendWhole(answering: Answering): Promise<void> {
    answering.response.json(this.response(answering, completed(answering, await answerOf(answering))));
  }

  async sendStream(answering: Answering): Promise<void> {
    const send = (type: string, fields: object): void => this.send(answering, `response.${type}`, fields);
    const place = { item_id: `msg_${answering.run.id}`, output_index: 0, content_index: 0 };
    const begin = (): void => {
      send('created', { response: this.response(answering) });
      send('in_progress', { response: this.response(answering) });
      send('output_item.added', { output_index: 0, item: messageOf(answering) });
      send('content_part.added', { ...place, part: partOf('') });
    };
    const answer = await streamAnswer(answering, begin, (delta) =>
      send('output_text.delta', { ...place, delta, logprobs: [] }),
    );
    send('output_text.done', { ...place, text: answer.text, logprobs: [] });
    send('content_part.done', { ...place, part: partOf(answer.text) });
    send('output_item.done', { output_index: 0, item: messageOf(answering, answer.text) });
    send('completed', { response: this.response(answering, completed(answering, answer)) });
    answering.response.end();
  }

  breakOff(answering: Answering, error: ErrorBody): void {
    const { code, message, param } = error;
    // OpenAI documents these fields at the top of the event, but its client throws only for those under `error`.
    this.send(answering, 'error', { code, message, param, error });
    const response = this.response(answering, { status: 'failed', error: { code, message } });
    this.send(answering, 'response.failed', { response });
    answering.response.end();
  }

  private send({ response }: Answering, type: string, fields: object): void {
    const event = { type, sequence_number: this.sequence++, ...fields };
    response.write(`event: ${type}\ndata: ${JSON.stringify(event)}\n\n`);
  }

  private response({ run }: Answering, state: object = {}): object {
    const { given } = this;
    return {
      id: `resp_${run.id}`,
      object: 'response',
      created_at: secondsOf(run.createdAt),
      model: given.model,
      status: 'in_progress',
      output: [],
      usage: null,
      error: null,
      incomplete_details: null,
      instructions: given.instructions ?? null,
      previous_response_id: given.previous_response_id ?? null,
      metadata: given.metadata ?? {},
      text: { format: given.text?.format ?? { type: 'text' } },
      tools: [],
      tool_choice: 'none',
      parallel_tool_calls: false,
      temperature: null,
      top_p: null,
      ...state,
    };
  }
}
