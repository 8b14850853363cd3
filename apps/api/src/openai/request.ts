import { ForgeError, formatPath, type JsonObject, LIMITS, type Path } from '@forge/domain';
import type { CompletionRequest } from '@forge/services';
import { z } from 'zod';

const part = z.object({ type: z.string(), text: z.string().nullish(), refusal: z.string().nullish() });
const message = z.object({
  role: z.enum(['system', 'developer', 'user', 'assistant', 'tool', 'function']),
  content: z
    .union([z.string(), z.array(z.union([z.string(), part]))], 'write a string, or a list of parts')
    .nullish(),
});
const values = z.record(z.string(), z.unknown()).nullish();

/** Whatever else a client sends, such as `temperature` or `tools`, is ignored: the agent has its own. */
const BODY = z.object({
  model: z.string(),
  // Counted before any is read.
  messages: z.array(z.unknown()).min(1).max(LIMITS.completionMessages).pipe(z.array(message)),
  stream: z.boolean().nullish(),
  stream_options: z.object({ include_usage: z.boolean().nullish() }).nullish(),
  metadata: values,
  vars: values,
});

type Message = z.infer<typeof message>;

export interface ChatRequest extends CompletionRequest {
  stream: boolean;
  includeUsage: boolean;
}

/** `otherwise` gives what stands for a part that is not text. */
function textOf({ content }: Message, otherwise: (type: string) => string): string {
  const parts = Array.isArray(content) ? content : [content ?? ''];
  return parts
    .map((each) => (typeof each === 'string' ? each : (each.text ?? each.refusal ?? otherwise(each.type))))
    .join('\n');
}

const leftOut = (type: string): string => `[${type.slice(0, 40)} left out]`;

/** An answer that ignored the picture which it was asked about would only seem to be one. */
function refuse(type: string): never {
  throw new ForgeError(
    'BAD_INPUT',
    `Forge takes only text, and the last message has a part of the type ${type.slice(0, 40)}.`,
    { field: 'messages' },
  );
}

/** The last user message is the run's input, and what came before it is its prelude. */
export function readChatRequest(body: unknown, idempotencyKey: string | undefined): ChatRequest {
  const { data, error } = BODY.safeParse(body);
  if (!data) {
    const field = formatPath((error.issues[0]?.path ?? []) as Path);
    const why = field
      ? `${field}: ${error.issues[0]?.message}`
      : 'Send a JSON object, with "Content-Type: application/json".';
    throw new ForgeError('BAD_INPUT', why, { field });
  }
  const { model, messages, stream, stream_options: options, metadata, vars } = data;
  const at = messages.findLastIndex(({ role }) => role === 'user');
  const asked = messages[at];
  const isSystem = ({ role }: Message): boolean => role === 'system' || role === 'developer';
  const unasked = messages
    .slice(at + 1)
    .find((each) => !isSystem(each) && textOf(each, leftOut).trim() !== '');
  if (unasked)
    throw new ForgeError(
      'BAD_INPUT',
      `Forge answers a user's message, so none of the role ${unasked.role} can come after the last of those.`,
      { field: 'messages' },
    );
  const earlier = messages
    .slice(0, Math.max(at, 0))
    .filter((each) => !isSystem(each))
    .flatMap((each) => {
      const text = textOf(each, leftOut);
      const { role } = each;
      if (text.trim() === '') return [];
      return role === 'user' || role === 'assistant'
        ? { role, content: text }
        : ({ role: 'user', content: `A tool gave: ${text}` } as const);
    });
  return {
    name: model,
    message: asked ? textOf(asked, refuse) : '',
    prelude: {
      system: messages
        .filter(isSystem)
        .map((each) => textOf(each, leftOut))
        .join('\n\n'),
      messages: earlier,
    },
    vars: (vars ?? {}) as JsonObject,
    metadata: (metadata ?? {}) as JsonObject,
    idempotencyKey,
    stream: stream ?? false,
    includeUsage: options?.include_usage ?? false,
  };
}
