import { z } from 'zod';
import { identifier } from '../fields';
import { defineKind } from '../kind';
import { expressionAt } from '../parts';
import { common, heading } from './common';

const value = z.union([z.string().min(1).describe('A CEL expression'), z.number(), z.boolean()]);

export const set = defineKind(
  z.strictObject({ ...heading, set: z.record(identifier, value), ...common }),
  (step) => Object.entries(step.set ?? {}).flatMap(([key, text]) => expressionAt(['set', key], text)),
);
