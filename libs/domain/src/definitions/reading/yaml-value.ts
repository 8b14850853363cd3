import { isAlias, isMap, isScalar, isSeq, type ParsedNode, type Scalar, type YAMLMap } from 'yaml';
import { LIMITS } from '../../limits';
import { ExactNumber } from '../../values/exact-number';
import { isJsonObject, type Json } from '../../values/json';
import { toText } from '../../values/text';
import type { Path } from '../parts';
import { bareKeyFault, commentDoubt, isDeclaredText, readSpelling } from './spelling';

export const QUOTE_HINT = 'put text that holds {{…}} in quotes, as YAML reads bare braces as a mapping';

type Report = (offset: number, path: Path, message: string) => void;

/** Enough of a line to tell what kind of comment it has. */
const COMMENT_CHARS = 300;

/** Stops the reading of a file. */
export class Unreadable extends Error {
  constructor(
    message: string,
    readonly offset: number,
  ) {
    super(message);
  }
}

export function tooDeep(offset: number): Unreadable {
  return new Unreadable(`nested deeper than the limit of ${LIMITS.definitionDepth} levels`, offset);
}

/** Turns a file's YAML nodes into JSON, refusing whatever would be lost or changed on the way. */
export class ValueReader {
  private readonly anchors = new Map<string, ParsedNode>();
  private readonly targets = new Map<ParsedNode, ParsedNode | undefined>();
  /** By offset, so that reading a node again replaces its doubt. */
  private readonly doubts = new Map<number, Parameters<Report>>();
  /** Where text always has quotes, so that a number is meant as one. */
  private readonly isJson: boolean;
  private aliases: Set<string> | undefined;
  private size = 0;

  constructor(
    private readonly text: string,
    private readonly report: Report,
  ) {
    this.isJson = /^[\s[]*\{\s*"/.test(text);
  }

  read(node: ParsedNode | null, path: Path, depth = 0, asText = false): Json {
    if (!node) return null;
    const [offset] = node.range;
    if (depth > LIMITS.definitionDepth) throw tooDeep(offset);
    this.size += 1 + (isScalar(node) ? node.source.length : 0);
    if (this.size > 2 * LIMITS.fileBytes)
      throw new Unreadable('aliases expand this file past the size limit', offset);

    if (isAlias(node)) {
      if (!this.targets.has(node)) this.targets.set(node, this.anchors.get(node.source));
      const target = this.targets.get(node);
      if (!target)
        this.report(
          offset,
          path,
          `there is no anchor "${node.source}": put text that starts with * in quotes`,
        );
      return this.read(target ?? null, path, depth + 1, asText);
    }
    if (node.anchor && !this.targets.has(node)) {
      this.anchors.set(node.anchor, node);
      this.targets.set(node, node);
    }
    if (node.tag && !/^tag:yaml.org,2002:(str|int|float|bool|null|map|seq)$/.test(node.tag)) {
      this.report(offset, path, 'put text that starts with ! in quotes, as YAML reads it as a tag');
      return null;
    }
    if (isSeq(node))
      return node.items.map((item, index) => this.read(item, [...path, index], depth + 1, asText));
    return isMap(node) ? this.mapping(node, path, depth, asText) : this.scalar(node, path, asText);
  }

  /** What may not be as it was meant, in all that was read since the last call. */
  takeDoubts(): Parameters<Report>[] {
    const doubts = [...this.doubts.values()];
    this.doubts.clear();
    return doubts;
  }

  private doubt(offset: number, path: Path, message: string | undefined): void {
    if (message) this.doubts.set(offset, [offset, path, message]);
    else this.doubts.delete(offset);
  }

  private isAliased(anchor: string): boolean {
    this.aliases ??= new Set(this.text.match(/(?<=\*)[^\s,[\]{}]+/g));
    return this.aliases.has(anchor);
  }

  private scalar(node: Scalar.Parsed, path: Path, asText: boolean): Json {
    const { value, range } = node;
    const cut = node.type === 'PLAIN' && commentDoubt(this.text.slice(range[1], range[1] + COMMENT_CHARS));
    this.doubt(range[1], path, cut || undefined);
    if (typeof value === 'number' || typeof value === 'boolean') {
      const read = readSpelling(node, path, asText);
      if (!this.isJson) this.doubt(range[0], path, read.doubt);
      return read.value;
    }
    if (value === null && asText && /^N/.test(node.source)) return node.source;
    if (node.anchor && node.type === 'PLAIN' && !this.isAliased(node.anchor))
      this.doubt(
        range[0],
        path,
        `YAML takes "&${node.anchor}" for an anchor: put the text in quotes if that is part of it`,
      );
    if (typeof value === 'string' && (value.includes('\0') || !value.isWellFormed())) {
      this.report(range[0], path, 'text cannot hold a NUL character or half of a surrogate pair');
    }
    return value as Json;
  }

  private mapping(node: YAMLMap.Parsed, path: Path, depth: number, asText: boolean): Json {
    const fields = new Map<string, Json>();
    const written = new Map<string, ParsedNode | null>();
    for (const { key, value } of node.items) {
      if (!isScalar(key)) {
        this.report(node.range[0], path, node.flow && isMap(key) ? QUOTE_HINT : 'a key must be plain text');
        return null;
      }
      const name = typeof key.value === 'string' ? toText(this.read(key, path, depth)) : key.source;
      if (name === '<<' && key.type === 'PLAIN') {
        const merged = [this.read(value, path, depth + 1)].flat();
        if (!merged.every(isJsonObject)) this.report(key.range[0], path, '"<<" merges mappings only');
        for (const [field, child] of merged.filter(isJsonObject).flatMap((base) => Object.entries(base))) {
          if (!fields.has(field)) fields.set(field, child);
        }
      } else if (node.flow && value === null && path.join() !== 'variables') {
        this.report(key.range[0], [...path, name], bareKeyFault(name));
      } else if (written.has(name)) {
        const hint = name === 'kind' ? ': put a line of --- between definitions' : '';
        this.report(key.range[0], [...path, name], `"${name}" is given twice${hint}`);
      } else {
        written.set(name, value);
        fields.set(name, this.read(value, [...path, name], depth + 1, asText));
      }
    }
    // The field that says so may come after the one that is text.
    for (const [name, value] of written) {
      const field = [...path, name];
      if (asText || !isDeclaredText(fields, field)) continue;
      fields.set(name, this.read(value, field, depth + 1, true));
    }
    // The short form of a variable is told by its type, which no schema can name for an exact number.
    if (path.join() === 'variables')
      for (const [name, value] of fields)
        if (value instanceof ExactNumber) fields.set(name, { default: value });
    return Object.fromEntries(fields);
  }
}
