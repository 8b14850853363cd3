import { definitionOperations } from './definitions';
import { peopleOperations } from './people';
import type { Operations } from './table';

export const operations: Operations = {
  ...definitionOperations,
  ...peopleOperations,
};
