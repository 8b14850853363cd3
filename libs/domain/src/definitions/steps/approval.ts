import { z } from 'zod';
import { objectOf, stringOf } from '../../values/json';
import { errorIf } from '../parts';
import { common, heading, approval as options } from './common';
import { defineStep } from './kind';

/** A step that only asks. */
export const approval = defineStep({
  schema: z.strictObject({ ...heading, ...common, approval: options }),
  parts: (step) =>
    errorIf(step.approval === false, ['approval'], 'with "approval: false" this step does nothing'),
  summary: (step) => stringOf(objectOf(step.approval).message),
  guide: 'only an `approval`.',
});
