import type { Scalar } from 'yaml';
import { isNumeral, readNumber } from '../../values/exact-number';
import type { Json } from '../../values/json';
import type { Path } from '../parts';
import { asOwnStepPath } from '../steps/tree';

// YAML reads `3.10`, `+44` and `True` as numbers and booleans, and forgets how they were written. Whether that is a
// loss depends on where they stand.

/** Fields that hold only text, or text as a rule, and the values of variables, which are read from text as their type. */
const TEXT =
  /^(version|args|env|headers|clientId|keyId|subject)(\.|$)|^steps\.\d+\.http\.(headers|query)\.|^((cases|steps)\.\d+\.)?vars\.[^.]+$|^(cases|steps)\.\d+\.(input|expected)$/;
const BODY = /^steps\.\d+\.http\.body(\.|$)/;
const VARIABLE = /^variables\.[^.]+(\.default)?$/;
const SCHEMA = /^(steps\.\d+\.(schema|approval\.form)|scorers(\.\d+)?\.schema)(\.|$)/;
/** Fields that hold any value. */
const DATA =
  /^(value|variables|vars|stubs|cases|manifest|frontMatter|steps\.\d+\.(args|input|vars|each|http\.body|sql\.params))(\.|$)/;

/** A postcode such as 01234 and a telephone number are text to whoever wrote them. */
const NEVER_A_NUMBER = /^0\d|^\+\d{7,}$/;

/** Whether a sibling of this field, which `fields` holds, says that the field is text. */
export function isDeclaredText(fields: ReadonlyMap<string, Json>, path: Path): boolean {
  const own = asOwnStepPath(path);
  const field = own.join('.');
  if (BODY.test(field)) {
    const headers = Object.entries(fields.get('headers') ?? {});
    const type = headers.find(([name]) => name.toLowerCase() === 'content-type')?.[1] as Json | undefined;
    return own.length === 4 && typeof type === 'string' && /urlencoded|form-data|^text\//i.test(type);
  }
  const holdsValues = SCHEMA.test(field)
    ? /\.(default|const|enum|examples)$/.test(field)
    : VARIABLE.test(field);
  return holdsValues && fields.get('type') === 'string';
}

/** The value of a scalar that YAML took for a number or a boolean, and any doubt about it. */
export function readSpelling(
  { value, source }: Scalar.Parsed,
  path: Path,
  declaredText: boolean,
): { value: Json; doubt?: string } {
  const own = asOwnStepPath(path);
  const field = own.join('.');
  const read = value as number | boolean;
  if (String(read) === source) return { value: declaredText && SCHEMA.test(field) ? source : read };
  if (declaredText || TEXT.test(field)) return { value: source };
  if (typeof read === 'boolean') return { value: read };
  if (NEVER_A_NUMBER.test(source) || (!Number.isFinite(read) && !isNumeral(source))) return { value: source };

  const exact = readNumber(source) ?? (Number.isSafeInteger(read) ? read : source);
  if (typeof exact !== 'number') {
    const isWhole = !source.includes('.');
    // A variable's default sets its type, and a long id is text to whoever wrote it.
    if (VARIABLE.test(field) && isWhole) return { value: source };
    if (DATA.test(field) || SCHEMA.test(field)) return { value: exact };
    // In `set`, it is an expression. Elsewhere a fraction is a price or a share, whose far digits do not matter.
    return { value: isWhole || own[2] === 'set' ? source : read };
  }
  const doubt = `${source} is read as the number ${read}: write that, or put it in quotes if it is text`;
  return { value: read, doubt: DATA.test(field) ? doubt : undefined };
}

/** Why the comment after an unquoted value is probably the rest of it. `line` is what follows the value. */
export function commentDoubt(line: string): string | undefined {
  const comment = /^[ \t]*(#(?:[^\s#]|.*\{\{).*)/.exec(line)?.[1];
  return (
    comment &&
    `YAML takes "${comment.trim().slice(0, 60)}" for a comment: put the text in quotes if that is part of it`
  );
}

/** For a key with no colon between braces, which is most often the rest of the value before it. */
export function bareKeyFault(key: string): string {
  const advice = /:\S/.test(key)
    ? 'put a space after the colon'
    : 'between braces, put text that holds a comma in quotes';
  return `"${key.slice(0, 60)}" is read as a field with no value: ${advice}`;
}
