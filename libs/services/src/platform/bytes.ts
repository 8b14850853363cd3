import { deserialize, serialize } from 'node:v8';
import { ExactNumber } from '@forge/domain';

/** Any result, dates and all. V8 forgets classes but keeps identity, so the exact numbers are listed beside it. */
export function toBytes(value: unknown): Buffer {
  const parts = new Set([value]);
  for (const part of parts) {
    if (typeof part !== 'object' || part === null || ArrayBuffer.isView(part)) continue;
    for (const child of Object.values(part)) if (typeof child === 'object') parts.add(child);
  }
  return serialize([value, [...parts].filter((part) => part instanceof ExactNumber)]);
}

export function fromBytes(bytes: Buffer): unknown {
  const [value, numbers] = deserialize(bytes) as [unknown, object[]];
  for (const number of numbers) Object.setPrototypeOf(number, ExactNumber.prototype);
  return value;
}
