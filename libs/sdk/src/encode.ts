import { ExactNumber, stringifyExactly } from '@forge/domain/wire';
import { ForgeClientError } from './error';

/** As JSON, with every digit of a bigint. What `JSON.stringify` would quietly turn into `null` or `{}` is refused. */
export function encode(value: object): string {
  return stringifyExactly(value, (name: string, part: unknown) => {
    if (typeof part === 'bigint') return new ExactNumber(String(part)).toJSON();
    const lost = nameIfLost(part);
    if (lost) throw new ForgeClientError('BAD_INPUT', `"${name}" is ${lost}, which JSON cannot hold.`);
    return part;
  });
}

function nameIfLost(value: unknown): string | undefined {
  if (typeof value === 'number') return Number.isFinite(value) ? undefined : String(value);
  const type = Object.prototype.toString.call(value).slice('[object '.length, -1);
  return /^(Map|Set|Promise|(Async)?Function)$/.test(type) ? `a ${type}` : undefined;
}
