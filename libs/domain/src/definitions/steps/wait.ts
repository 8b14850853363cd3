import { z } from 'zod';
import { duration } from '../fields';
import { defineKind } from '../kind';
import { common, heading } from './common';

export const wait = defineKind(z.strictObject({ ...heading, wait: duration, ...common }), () => []);
