import { LIMITS } from '../limits';
import { childOf, describeType, isJsonObject, type Json } from './json';
import { structureReader } from './json-text';
import { isScopeName, type Names, type Read, type Scope } from './scope';
import { didYouMean } from './suggest';
import { checkValue, tooLarge, toText } from './text';
import { ValueError } from './value-error';

const ESCAPE = '\\{{';
const TOKEN = /\\\{\{|\{\{([^{}]*)\}\}/g;
const WHOLE = /^\{\{([^{}]*)\}\}$/;
const PATH = /^[\w-]+(\.[^.|()"'[\]\n]+)*$/;

/** What stands between the braces of each placeholder. */
export function placeholdersOf(text: string): string[] {
  return [...text.matchAll(TOKEN)].flatMap((match) => match[1] ?? []);
}

export function hasPlaceholder(text: string): boolean {
  return placeholdersOf(text).length > 0;
}

export function isOnePlaceholder(text: string): boolean {
  return WHOLE.test(text);
}

/** A placeholder's path from the root of the scope: `{{order}}` is `vars.order`. */
export function pathOf(placeholder: string): [keyof Names | 'config', ...string[]] {
  const path = placeholder.trim().replace(/\[(\d+)\]/g, '.$1');
  if (!PATH.test(path)) {
    throw new ValueError(
      `{{${placeholder}}} is not a placeholder: write a name and a path, such as {{steps.a.total}}, or ${ESCAPE} for literal braces`,
    );
  }
  const [name = '', ...keys] = path.split('.');
  return isScopeName(name) || name === 'config' ? [name, ...keys] : ['vars', name, ...keys];
}

export function readOfPlaceholder(placeholder: string): Read {
  const [name, key] = pathOf(placeholder);
  return { name, key };
}

/** A key may hold spaces and marks, as a form's "Any notes?" does. These are CEL's or JavaScript's, though. */
const AS_AN_EXPRESSION =
  /\.\s*\?|\.\w+\?\.|\?\?|\s\?\s.*:|[=!<>]=|&&|:-|\w[+*]\d+\s*$|\s[-+*/%<>]\s+(\d+(\.\d+)?\s*$|\w+\.\w)|\.\*(\.|\s*$)/;

export function requirePlainPath(placeholder: string): void {
  if (!AS_AN_EXPRESSION.test(placeholder.slice(0, 500))) return;
  throw new ValueError(
    `{{${placeholder}}} is an expression, and a placeholder is only a name and a path: work it out in a "set" step`,
  );
}

export function missingKey(holder: string, value: unknown, key: string): string {
  if (Array.isArray(value)) return `${holder} is a list of ${value.length}, with no item "${key}"`;
  if (isJsonObject(value)) return `${holder} has no "${key}"${didYouMean(key, Object.keys(value))}`;
  return `${holder} is ${describeType(value)}, so it has no "${key}"`;
}

/** Writes a placeholder's value into text. `before` is the template's own text since the placeholder before. */
export type Writer = (value: Json, before: string) => string;

/** One filling: its strings share a size budget and the parsing of JSON text. */
class Filler {
  private readonly structureOf = structureReader();
  private length = 0;

  constructor(private readonly scope: Scope) {}

  text(template: string, write: Writer = toText): string {
    let end = 0;
    return template.replace(TOKEN, (token, placeholder: string | undefined, at: number) => {
      if (placeholder === undefined) return '{{';
      const text = write(this.lookUp(placeholder), template.slice(end, at));
      end = at + token.length;
      this.length += text.length;
      if (this.length > LIMITS.valueBytes) throw tooLarge('The filled template');
      return text;
    });
  }

  value(value: Json): Json {
    if (Array.isArray(value)) return value.map((item) => this.value(item));
    if (isJsonObject(value)) {
      return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, this.value(child)]));
    }
    if (typeof value !== 'string') return value;
    const placeholder = WHOLE.exec(value)?.[1];
    return placeholder === undefined ? this.text(value) : this.lookUp(placeholder);
  }

  private lookUp(placeholder: string): Json {
    const [root, ...rest] = pathOf(placeholder);
    const [name, keys] =
      root === 'config' && !this.scope.config ? (['vars', [root, ...rest]] as const) : [root, rest];
    let value: Json | undefined = this.scope[name];
    if (value === undefined) return '';
    for (const [index, key] of keys.entries()) {
      const holder: Json = this.structureOf(value);
      value = childOf(holder, key);
      if (value !== undefined) continue;
      if (index === 0 && ['steps', 'run', 'approvals'].includes(name)) return '';
      const holderName = [name, ...keys.slice(0, index)].join('.');
      throw new ValueError(`Cannot fill {{${placeholder.trim()}}}: ${missingKey(holderName, holder, key)}`);
    }
    return value;
  }
}

/** Fills in one pass, so that braces inside a value stay as they are. */
export function fillText(template: string, scope: Scope, write?: Writer): string {
  const text = new Filler(scope).text(template, write);
  checkValue(text, 'The filled template');
  return text;
}

/** Fills every string in a value. One that is exactly a placeholder takes the type of what it names. */
export function fillValue(value: Json, scope: Scope): Json {
  const filled = new Filler(scope).value(value);
  checkValue(filled, 'The filled template');
  return filled;
}
