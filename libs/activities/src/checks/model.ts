import {
  assistantMessageOf,
  type ChatMessage,
  type ChatRequest,
  type Completion,
  ModelError,
} from '@forge/clients';
import type { Ability, Findings } from '@forge/services';
import { readReply, withSchema } from '../completions/schema';

type Model = Pick<ChatRequest, 'endpoint' | 'model' | 'params' | 'signal'> & {
  send: (request: ChatRequest) => Promise<Completion>;
};
/** Says what went wrong, if anything did. */
type Probe = (model: Model) => Promise<string | undefined>;

const WEATHER = {
  name: 'weather_now',
  description: 'Gives the weather in a city now.',
  inputSchema: { type: 'object', properties: { city: { type: 'string' } }, required: ['city'] },
};
const SUM = {
  type: 'object',
  properties: { sum: { type: 'integer' } },
  required: ['sum'],
  additionalProperties: false,
};

function ask(
  { send, ...model }: Model,
  messages: ChatMessage[],
  more: Partial<ChatRequest> = {},
): Promise<Completion> {
  return send({ ...model, messages, tools: [], onText: () => undefined, ...more });
}

const PROBES: Record<Ability['name'], Probe> = {
  async streaming(model) {
    let pieces = 0;
    const { text } = await ask(
      model,
      [{ role: 'user', content: 'Count from 1 to 10, and say nothing else.' }],
      { onText: () => void pieces++ },
    );
    // A few words may well come in one piece.
    return pieces > 1 || text.length < 16
      ? undefined
      : 'The reply came all at once, so a chat shows nothing until it is whole.';
  },

  async tools(model) {
    if (!model.model.toolCalling) return 'Its definition has `toolCalling: false`.';
    const question: ChatMessage = { role: 'user', content: 'Use the tool to find the weather in Oslo.' };
    const reply = await ask(model, [question], { tools: [WEATHER] });
    const call = reply.toolCalls.find(({ name }) => name === WEATHER.name);
    if (!call) return 'It was offered a tool, and answered without calling it.';
    if (call.argsError) return call.argsError;
    const results = reply.toolCalls.map(({ id }): ChatMessage => ({
      role: 'tool',
      callId: id,
      content: 'Snow, -3 °C',
    }));
    await ask(model, [question, assistantMessageOf(reply), ...results], { tools: [WEATHER] });
    return undefined;
  },

  async structuredOutput(model) {
    const messages: ChatMessage[] = [
      { role: 'system', content: withSchema('', SUM) },
      { role: 'user', content: 'What is the sum of 2 and 3?' },
    ];
    const reading = readReply(await ask(model, messages, { schema: SUM }), SUM);
    return 'problems' in reading ? `Its reply did not fit the schema: ${reading.problems}` : undefined;
  },
};

/** Tries each thing that agents need of a chat model. It is an error if the provider fails any of the calls. */
export async function tryChatModel(model: Model, tooSlow: string): Promise<Findings> {
  let error: string | undefined;
  const abilities: Ability[] = [];
  // In turn, as a local server answers one call at a time, and a new key may be allowed no more.
  for (const [name, probe] of Object.entries(PROBES) as [Ability['name'], Probe][]) {
    const problem = await probe(model).catch((thrown: unknown) => {
      if (!model.signal.aborted && !(thrown instanceof ModelError)) throw thrown;
      const message = thrown instanceof ModelError ? thrown.message : tooSlow;
      error ??= message;
      return message;
    });
    abilities.push({ name, worked: problem === undefined, problem: problem ?? null });
  }
  return { error, abilities };
}
