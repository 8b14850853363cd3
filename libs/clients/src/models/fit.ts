import { cutText, LIMITS, ValueError } from '@forge/domain';
import { DENSE_BYTES_PER_TOKEN, messageBytes, toolBytes } from './tokens';
import type { ChatMessage, Media, ModelSpec, ToolSpec } from './types';

export interface FitRequest {
  system: string;
  /** The conversation before this step. */
  history: ChatMessage[];
  prompt: string;
  /** The prompt's. */
  media?: Media[];
  /** This step's own model replies and tool results so far. */
  rounds: ChatMessage[];
  tools: ToolSpec[];
  model: ModelSpec;
  /** For history and rounds, where the provider has shown that it has less room than the model's window says. */
  roomBytes?: number;
}

interface Fitted {
  messages: ChatMessage[];
  cuts: string[];
  /** What the history and the rounds take, and so the most that cutting could still save. */
  usedBytes: number;
}

/** With no tokenizer, cutting assumes dense text and refusing assumes ordinary prose. */
const BYTES_PER_TOKEN = { dense: DENSE_BYTES_PER_TOKEN, prose: 4 };
/** For results and history, when the model's window is unknown. */
const DEFAULT_ROOM_TOKENS = 100_000;

const NOTE_BYTES = 200;
const SHRUNK_BYTES = 600;
const NO_RESULT = 'This call was interrupted, and its result is not known.';

/** Follows each tool call with exactly one result, and drops results and replies that answer nothing. */
function repaired(messages: ChatMessage[]): ChatMessage[] {
  return groupedAt(messages, (message) => message.role !== 'tool').flatMap(([first, ...results]) => {
    if (!first || first.role === 'tool') return [];
    if (first.role !== 'assistant') return [first];
    const calls = first.toolCalls ?? [];
    if (calls.length === 0) return first.content.trim() === '' ? [] : [first];
    const resultOf = (callId: string): ChatMessage =>
      results.find((result) => result.role === 'tool' && result.callId === callId) ?? {
        role: 'tool',
        callId,
        content: NO_RESULT,
      };
    return [first, ...calls.map((call) => resultOf(call.id))];
  });
}

function groupedAt(messages: ChatMessage[], starts: (message: ChatMessage) => boolean): ChatMessage[][] {
  const groups: ChatMessage[][] = [];
  for (const message of messages) {
    if (starts(message) || groups.length === 0) groups.push([]);
    groups.at(-1)?.push(message);
  }
  return groups;
}

function bytesOf(messages: ChatMessage[]): number {
  return messages.reduce((sum, message) => sum + messageBytes(message), 0);
}

/** The bytes left for history and rounds. */
function roomFor(fixed: ChatMessage[], tools: ToolSpec[], model: ModelSpec): number {
  const window = model.contextWindow;
  if (window === null) return DEFAULT_ROOM_TOKENS * BYTES_PER_TOKEN.dense;
  const bytes = bytesOf(fixed) + toolBytes(tools);
  const tokens = Math.ceil(bytes / BYTES_PER_TOKEN.prose);
  if (tokens > window) {
    throw new ValueError(
      `The prompt, with its instructions and tools, is about ${tokens} tokens, and the context window of ${model.id} is ${window}. Shorten it, or use a model with a larger window.`,
    );
  }
  const reply = Math.min(model.maxOutputTokens ?? LIMITS.assumedOutputTokens, window / 4);
  return Math.max(0, (window - reply) * BYTES_PER_TOKEN.dense - bytes - NOTE_BYTES);
}

/** The longest reply to ask for where a limit must be sent. Some servers refuse one that the window has no room for. */
export function longestReply(model: ModelSpec, messages: ChatMessage[], tools: ToolSpec[]): number {
  const window = model.contextWindow ?? Infinity;
  const left = window - (bytesOf(messages) + toolBytes(tools)) / BYTES_PER_TOKEN.dense;
  const room = Math.floor(Math.max(left, Math.min(LIMITS.assumedOutputTokens, window / 4), 1));
  return model.maxOutputTokens ?? Math.min(LIMITS.longestOutputTokens, room);
}

/** What can be cut from a message: its content, and the arguments of each of its calls. */
function textsOf(message: ChatMessage): string[] {
  const calls = message.role === 'assistant' ? (message.toolCalls ?? []) : [];
  return [message.content, ...calls.map(({ args }) => JSON.stringify(args))];
}

/** Arguments must stay a JSON object, so their cut text goes under a key that says what it is. */
function shortened(message: ChatMessage, chars: number): ChatMessage {
  const content = cutText(message.content, chars);
  if (message.role !== 'assistant') return { ...message, content };
  const toolCalls = message.toolCalls?.map((call) => {
    const text = JSON.stringify(call.args);
    return text.length > chars ? { ...call, args: { argumentsCutToFit: cutText(text, chars) } } : call;
  });
  // What is signed cannot be cut, so it goes.
  return { ...message, content, toolCalls, signed: undefined };
}

/** Cuts messages from their original text, so that a marker always says how much is missing in all. */
class Cutter {
  private readonly originals = new Map<ChatMessage, ChatMessage>();

  cut(message: ChatMessage, maxBytes: number): ChatMessage {
    const limit = Math.max(maxBytes, SHRUNK_BYTES);
    const original = this.originals.get(message) ?? message;
    let result = message;
    let chars = Math.max(...textsOf(message).map((text) => text.length));
    for (
      let size = messageBytes(result);
      size > limit && chars > SHRUNK_BYTES / 6;
      size = messageBytes(result)
    ) {
      chars = Math.max(SHRUNK_BYTES / 6, Math.floor(chars * Math.min(0.98, limit / size)));
      result = shortened(original, chars);
    }
    if (result !== message) this.originals.set(result, original);
    return result;
  }

  results(messages: ChatMessage[], maxBytes: number): ChatMessage[] {
    return messages.map((message) => (message.role === 'tool' ? this.cut(message, maxBytes) : message));
  }

  describe(messages: ChatMessage[]): string[] {
    return messages.flatMap((message) => {
      const original = this.originals.get(message);
      if (!original) return [];
      const what = message.role === 'tool' ? 'A tool result' : 'An earlier message';
      const [before, after] = [original, message].map((each) => textsOf(each).join('').length);
      return `${what} of ${before} characters was cut to ${after} to fit the model's context.`;
    });
  }
}

/** Drops groups from the front until the rest fits, and says how many messages went. */
function dropOldest(groups: ChatMessage[][], room: number): number {
  let excess = bytesOf(groups.flat()) - room;
  let dropped = 0;
  while (excess > 0 && groups.length > 0) {
    const group = groups.shift() ?? [];
    excess -= bytesOf(group);
    dropped += group.length;
  }
  return dropped;
}

function shrinkOldest(groups: ChatMessage[][], room: number, cutter: Cutter): void {
  let excess = bytesOf(groups.flat()) - room;
  for (const [index, group] of groups.slice(0, -1).entries()) {
    if (excess <= 0) return;
    const shrunk = group.map((message) => cutter.cut(message, SHRUNK_BYTES));
    excess -= bytesOf(group) - bytesOf(shrunk);
    groups[index] = shrunk;
  }
}

/** Cuts the largest messages first, so that small ones stay whole. */
function shareRoom(messages: ChatMessage[], room: number, cutter: Cutter): ChatMessage[] {
  const fitted = new Map<ChatMessage, ChatMessage>();
  const bySize = messages
    .map((message) => ({ message, size: messageBytes(message) }))
    .sort((a, b) => a.size - b.size);
  let left = room;
  for (const [index, { message }] of bySize.entries()) {
    const cut = cutter.cut(message, left / (bySize.length - index));
    left -= messageBytes(cut);
    fitted.set(message, cut);
  }
  return messages.map((message) => fitted.get(message) ?? message);
}

/**
 * The messages of one model call, within the model's context. Oversized tool results are cut first, then the
 * oldest history goes, then the step's older rounds shrink and go. The system prompt and the prompt stay whole.
 */
export function fitMessages(request: FitRequest): Fitted {
  const { system, tools, model } = request;
  const prompt: ChatMessage = {
    role: 'user',
    content: request.prompt,
    ...(request.media && { media: request.media }),
  };
  const fixed: ChatMessage[] = [{ role: 'system', content: system }, prompt];
  const room = Math.min(roomFor(fixed, tools, model), request.roomBytes ?? Infinity);
  const cutter = new Cutter();
  const [history = [], own = []] = [request.history, request.rounds].map(repaired);
  const resultBytes = bytesOf([...history, ...own]) > room ? room / 2 : Infinity;

  const exchanges = groupedAt(cutter.results(history, resultBytes), (message) => message.role === 'user');
  const rounds = groupedAt(cutter.results(own, resultBytes), (message) => message.role === 'assistant');
  const droppedHistory = dropOldest(exchanges, room - bytesOf(rounds.flat()));
  shrinkOldest(rounds, room, cutter);
  // The latest round may take half of the room from those before it, which record what has been done.
  const latest = rounds.pop() ?? [];
  const droppedRounds = dropOldest(rounds, room - Math.min(bytesOf(latest), room / 2));
  const kept = [...rounds.flat(), ...shareRoom(latest, room - bytesOf(rounds.flat()), cutter)];

  const omissions = [
    ...(droppedHistory
      ? [`The ${droppedHistory} oldest messages of the conversation were left out to fit.`]
      : []),
    ...(droppedRounds
      ? [`The ${droppedRounds} oldest replies and tool results of this step were left out to fit.`]
      : []),
  ];
  const content = [system, ...omissions.map((sentence) => `[${sentence}]`)].filter(Boolean).join('\n\n');
  const messages: ChatMessage[] = [...exchanges.flat(), prompt, ...kept];
  return {
    messages: content ? [{ role: 'system', content }, ...messages] : messages,
    cuts: [...omissions, ...cutter.describe(messages)],
    usedBytes: bytesOf([...exchanges.flat(), ...kept]),
  };
}
