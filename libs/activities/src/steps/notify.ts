import { type ChannelPost, fillText, LIMITS, type StepOf, ValueError } from '@forge/domain';
import { gateOf } from '../calls/gate';
import { performOwnCall } from '../calls/own-call';
import type { StepHandler } from './handler';

export const notifyStep: StepHandler<StepOf<'notify'>, { notify: ChannelPost }> = {
  prepare({ notify }, scope) {
    const text = fillText(notify.text, scope);
    if (text.length > LIMITS.notificationChars) {
      const [length, limit] = [text.length, LIMITS.notificationChars].map((n) => n.toLocaleString('en'));
      throw new ValueError(`The message has ${length} characters, and the limit is ${limit}`);
    }
    return { notify: { channel: notify.channel, text } };
  },

  perform: (work, _step, { notify }, granted) =>
    performOwnCall(work, (failed) => ({
      ...gateOf(work, { asks: false, readOnly: false, again: failed !== undefined }, granted),
      kind: 'tool',
      name: `Post to ${notify.channel}`,
      repeatable: false,
      request: { notify },
    })),
};
