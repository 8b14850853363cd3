import { LRUCache } from 'lru-cache';
import { RE2JS } from 're2js';
import { messageOf } from '../errors';
import { ValueError } from './value-error';

const compiled = new LRUCache<string, RE2JS>({ max: 100 });

/** A user's regular expression, on an engine whose time is linear in the text. */
export function compilePattern(pattern: string): RE2JS {
  try {
    const regex = compiled.get(pattern) ?? RE2JS.compile(RE2JS.translateRegExp(pattern));
    compiled.set(pattern, regex);
    return regex;
  } catch (error) {
    throw new ValueError(
      `the pattern is not in RE2 syntax, which has no look-around or back-references (${messageOf(error)})`,
    );
  }
}
