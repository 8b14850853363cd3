import { type ChannelPost, fillText, type StepOf } from '@forge/domain';
import { gateOf } from '../calls/gate';
import { performOwnCall } from '../calls/own-call';
import type { StepHandler } from './handler';

export const notifyStep: StepHandler<StepOf<'notify'>, { notify: ChannelPost }> = {
  prepare: ({ notify: { channel, text } }, scope) => ({ notify: { channel, text: fillText(text, scope) } }),

  perform: (work, _step, { notify }, granted) =>
    performOwnCall(work, (failed) => ({
      ...gateOf(work, { asks: false, readOnly: false, again: failed !== undefined }, granted),
      kind: 'tool',
      name: `Post to ${notify.channel}`,
      repeatable: false,
      request: { notify },
    })),
};
