import { z } from 'zod';
import { name, template } from '../fields';
import { defineKind } from '../kind';
import { reference, templates } from '../parts';
import { common, heading } from './common';

export const notify = defineKind(
  z.strictObject({ ...heading, notify: z.strictObject({ channel: name, text: template.min(1) }), ...common }),
  (step) => [
    ...reference(['notify', 'channel'], 'channel', step.notify?.channel),
    ...templates(['notify', 'text'], step.notify?.text),
  ],
);
