import type { ScalarTag } from 'yaml';
import { ExactNumber, numberOf } from './exact-number';

/** For writing YAML: an exact number as its digits. */
export const EXACT_NUMBER_TAG: ScalarTag = {
  tag: 'tag:yaml.org,2002:float',
  default: true,
  identify: (value) => value instanceof ExactNumber,
  resolve: numberOf,
  stringify: ({ value }) => String(value),
};
