import { readFileSync } from 'node:fs';
import { decodeText, NotText } from '@forge/domain';
import { parse } from 'dotenv';
import { hasCode, HostError } from '../host-error';

/** The file may serve other programs too, whose lines are not Forge's to judge. */
const OURS =
  /^[^#\w]*(?:(?:export|set|env)\W+)?((?:FORGE|TEMPORAL|OPENAI|ANTHROPIC|BRAVE_SEARCH|OTEL)_\w+|DATABASE_URL)(.*)/i;

/** Why the parser would drop the setting on this line, or give it another value than was meant. */
function faultOf(line: string, settings: Record<string, string>): string | undefined {
  const [, name, rest = ''] = OURS.exec(line) ?? [];
  if (!name) return undefined;
  const value = settings[name];
  if (value === undefined || name !== name.toUpperCase() || !/^\s*[=:]/.test(rest))
    return `write it as ${name.toUpperCase()}=value`;
  const written = rest.replace(/^\s*[=:]\s*/, '');
  if (/^[“”‘’]/.test(written)) return `put straight quotes around the value of ${name}, or none`;
  if (/^["']/.test(written)) {
    if (value.startsWith(written.charAt(0)) && !written.slice(1).includes(written.charAt(0)))
      return `close the quote in the value of ${name}`;
  } else if (/^[^#]*[^\s#]#/.test(written) || /^\s*=#/.test(rest))
    return `put the value of ${name} in quotes if # is part of it, or a space before the # if it starts a comment`;
  return !written.startsWith("'") && value.includes('${')
    ? `write the value of ${name} out, as \${…} is not filled in, or put it in single quotes`
    : undefined;
}

function readText(path: string): string {
  try {
    return decodeText(readFileSync(path));
  } catch (error) {
    // A folder of that name is somebody's Python environment.
    if (hasCode(error, 'ENOENT', 'EISDIR')) return '';
    if (error instanceof NotText) throw new HostError(`Save ${path} as UTF-8.`);
    throw new HostError(`Cannot read ${path}: ${(error as Error).message}`);
  }
}

/** A message quotes no value, since it may be a secret. */
export function readDotEnv(path: string): Record<string, string> {
  const text = readText(path);
  // UTF-16 without its mark is valid UTF-8, with every other byte a NUL.
  if (text.includes('\0')) throw new HostError(`Save ${path} as UTF-8.`);
  const settings = parse(text);
  const faults = text.split(/\r\n?|\n/).flatMap((line, index) => {
    const fault = faultOf(line, settings);
    return fault ? `${path}:${index + 1}: ${fault}.` : [];
  });
  if (faults.length > 0) throw new HostError(faults.join('\n'));
  return settings;
}
