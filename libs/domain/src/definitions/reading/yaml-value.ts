import { isAlias, isMap, isScalar, isSeq, type ParsedNode, type Scalar, type YAMLMap } from 'yaml';
import { LIMITS } from '../../limits';
import { isJsonObject, type Json } from '../../values/json';
import { isLossyNumber } from '../../values/json-text';
import { toText } from '../../values/text';
import type { Path } from '../parts';

export const QUOTE_HINT = 'put text that holds {{…}} in quotes, as YAML reads bare braces as a mapping';

/** Fields that hold only text, where `4.0` and `1.10` must not become `4` and `1.1`. */
const TEXT_FIELD = /^(version|args|env|headers|steps\.\d+\.http\.(headers|query))(\.|$)/;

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
  private size = 0;

  constructor(private readonly report: (offset: number, path: Path, message: string) => void) {}

  read(node: ParsedNode | null, path: Path, depth = 0): Json {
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
      return this.read(target ?? null, path, depth + 1);
    }
    if (node.anchor && !this.targets.has(node)) {
      this.anchors.set(node.anchor, node);
      this.targets.set(node, node);
    }
    if (node.tag && !/^tag:yaml.org,2002:(str|int|float|bool|null|map|seq)$/.test(node.tag)) {
      this.report(offset, path, 'put text that starts with ! in quotes, as YAML reads it as a tag');
      return null;
    }
    if (isSeq(node)) return node.items.map((item, index) => this.read(item, [...path, index], depth + 1));
    return isMap(node) ? this.mapping(node, path, depth) : this.scalar(node, path);
  }

  private scalar({ value, source, range }: Scalar.Parsed, path: Path): Json {
    if (typeof value === 'number') {
      if (String(value) !== source && TEXT_FIELD.test(path.join('.'))) return source;
      // A postcode such as 01234 and a 64-bit id are text to whoever wrote them.
      return !Number.isFinite(value) || /^0\d/.test(source) || isLossyNumber(source) ? source : value;
    }
    if (typeof value === 'string' && (value.includes('\0') || !value.isWellFormed())) {
      this.report(range[0], path, 'text cannot hold a NUL character or half of a surrogate pair');
    }
    return value as Json;
  }

  private mapping(node: YAMLMap.Parsed, path: Path, depth: number): Json {
    const fields = new Map<string, Json>();
    const written = new Set<string>();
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
      } else if (written.has(name)) {
        const hint = name === 'kind' ? ': put a line of --- between definitions' : '';
        this.report(key.range[0], [...path, name], `"${name}" is given twice${hint}`);
      } else {
        written.add(name);
        fields.set(name, this.read(value, [...path, name], depth + 1));
      }
    }
    return Object.fromEntries(fields);
  }
}
