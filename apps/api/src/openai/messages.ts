import type { Prelude } from '@forge/domain';
import { z } from 'zod';
import { refuse } from './request';

const part = z.object({ type: z.string(), text: z.string().nullish(), refusal: z.string().nullish() });

export const content = z
  .union([z.string(), z.array(z.union([z.string(), part]))], 'write a string, or a list of parts')
  .nullish();

export const message = z.object({
  role: z.enum(['system', 'developer', 'user', 'assistant', 'tool', 'function']),
  content,
});

export type Message = z.infer<typeof message>;

/** `otherwise` gives what stands for a part that is not text. */
function textOf({ content }: Message, otherwise: (type: string) => string = leftOut): string {
  const parts = Array.isArray(content) ? content : [content ?? ''];
  return parts
    .map((each) => (typeof each === 'string' ? each : (each.text ?? each.refusal ?? otherwise(each.type))))
    .join('\n');
}

function leftOut(type: string): string {
  return `[${type.slice(0, 40)} left out]`;
}

function isSystem({ role }: Message): boolean {
  return role === 'system' || role === 'developer';
}

/** The last user message is the run's input, and what came before it is its prelude. */
export function readMessages(
  field: string,
  messages: Message[],
): { message: string; prelude: Pick<Prelude, 'system' | 'messages'> } {
  const at = messages.findLastIndex(({ role }) => role === 'user');
  const asked = messages[at];
  const unasked = messages.slice(at + 1).find((each) => !isSystem(each) && textOf(each).trim() !== '');
  if (unasked) {
    refuse(
      field,
      `Forge answers a user's message, so none of the role ${unasked.role} can come after the last of those.`,
    );
  }
  const earlier = messages
    .slice(0, Math.max(at, 0))
    .filter((each) => !isSystem(each))
    .flatMap((each) => {
      const text = textOf(each);
      const { role } = each;
      if (text.trim() === '') return [];
      return role === 'user' || role === 'assistant'
        ? { role, content: text }
        : ({ role: 'user', content: `A tool gave: ${text}` } as const);
    });
  // An answer that ignored the picture which it was asked about would only seem to be one.
  const notText = (type: string): never =>
    refuse(field, `Forge takes only text, and the last message has a part of the type ${type.slice(0, 40)}.`);
  const system = messages.filter(isSystem).map((each) => textOf(each));
  return {
    message: asked ? textOf(asked, notText) : '',
    prelude: { system: system.join('\n\n'), messages: earlier },
  };
}
