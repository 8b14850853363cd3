import type { EffectKind } from './kind';

export interface ChannelPost {
  notify: { channel: string; text: string };
}

export const notify: EffectKind<ChannelPost, ChannelPost> = {
  preview: (effect) => ({ notify: effect.notify }),
  sent: (effect) => effect.notify,
  describe: ({ notify: { channel, text } }) => `Post to ${channel}: ${text}`,
};
