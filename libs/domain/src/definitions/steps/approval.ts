import { z } from 'zod';
import { defineKind } from '../kind';
import { errorIf } from '../parts';
import { common, heading, approval as options } from './common';

/** A step that only asks. */
export const approval = defineKind(z.strictObject({ ...heading, ...common, approval: options }), (step) =>
  errorIf(step.approval === false, ['approval'], 'with "approval: false" this step does nothing'),
);
