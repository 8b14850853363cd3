import { z } from 'zod';
import { objectOf, stringOf } from '../../values/json';
import { name, template } from '../fields';
import { reference, templates } from '../parts';
import { common, heading } from './common';
import { defineStep } from './kind';

export const notify = defineStep({
  schema: z.strictObject({
    ...heading,
    notify: z
      .strictObject({
        channel: name.describe("The channel's name"),
        text: template.min(1).describe('A template for the message'),
      })
      .describe('[Posts to a channel](notifications.md#the-notify-step). It has no output'),
    ...common,
  }),
  parts: (step) => [
    ...reference(['notify', 'channel'], 'channel', step.notify?.channel),
    ...templates(['notify', 'text'], step.notify?.text),
  ],
  sends: true,
  summary: (step) => stringOf(objectOf(step.notify).channel),
});
