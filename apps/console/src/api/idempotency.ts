import { randomId } from '@mantine/hooks';

/** Not `crypto.randomUUID`, which a page that is served over plain HTTP lacks. */
export function newIdempotencyKey(): string {
  return randomId(`console-${Date.now()}-`);
}
