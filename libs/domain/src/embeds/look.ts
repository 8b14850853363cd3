import type { EmbedDefinition } from '../definitions/kinds';
import { LIMITS } from '../limits';

export const DEFAULT_EMBED_COLOR = '#4f46e5';

/** All that a visitor learns of an embed. */
export interface Look {
  title: string;
  greeting: string;
  starters: string[];
  messageChars: number;
  color: string;
  /** Black or white, whichever reads better on the colour. */
  ink: string;
  mode: 'auto' | 'light' | 'dark';
  position: 'left' | 'right';
}

interface EmbedLimits {
  messagesPerVisitor: number;
  messagesPerDay: number;
  messageChars: number;
  spendUsdPerDay: number | null;
}

export function limitsOfEmbed({ limits }: Pick<EmbedDefinition, 'limits'>): EmbedLimits {
  return {
    messagesPerVisitor: limits?.messagesPerVisitor ?? LIMITS.defaultVisitorMessages,
    messagesPerDay: limits?.messagesPerDay ?? LIMITS.defaultEmbedMessages,
    messageChars: limits?.messageChars ?? LIMITS.defaultEmbedMessageChars,
    spendUsdPerDay: limits?.spendUsdPerDay ?? null,
  };
}

/** By WCAG's relative luminance, at which the two contrast alike. */
function inkOn(color: string): string {
  const luminance = [0.2126, 0.7152, 0.0722].reduce((sum, weight, at) => {
    const part = parseInt(color.slice(1 + 2 * at, 3 + 2 * at), 16) / 255;
    return sum + weight * (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4);
  }, 0);
  return luminance > 0.179 ? '#000000' : '#ffffff';
}

export function lookOf(embed: EmbedDefinition): Look {
  const { title = 'Chat', greeting = '', starters = [], theme } = embed;
  const { color = DEFAULT_EMBED_COLOR, mode = 'auto', position = 'right' } = theme ?? {};
  return {
    title,
    greeting,
    starters,
    messageChars: limitsOfEmbed(embed).messageChars,
    color,
    ink: inkOn(color),
    mode,
    position,
  };
}
