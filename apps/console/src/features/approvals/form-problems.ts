import { entriesOf, type Entry, type FormField, pathOf, type Problems } from './form-values';

function pathsOf(field: FormField, entry: Entry, path: string): string[] {
  const below = entriesOf(entry).flatMap((each, index) => {
    if (field.type === 'list') return pathsOf(field.item, each, pathOf(path, index));
    const child = field.type === 'group' ? field.fields[index] : undefined;
    return child ? pathsOf(child, each, pathOf(path, child.name)) : [];
  });
  return [path, ...below];
}

const PLAINER: [RegExp, string][] = [
  [/>= /, 'at least '],
  [/<= /, 'at most '],
  [/be > /, 'be more than '],
  [/be < /, 'be less than '],
  [/be integer/, 'be a whole number'],
  [/NOT/, 'not'],
  [/match format "email"/, 'be an email address'],
  [/match format "ur[il]"/, 'be a web address'],
];

/** Puts each of the server's problems, such as "limit must be <= 5000", at its field. `rest` belong to none. */
export function placeProblems(
  fields: FormField[],
  entries: Entry[],
  messages: string[],
): { problems: Problems; rest: string[] } {
  const paths = fields.flatMap((field, index) => pathsOf(field, entries[index] ?? '', field.name));
  const problems: Problems = new Map();
  const rest = messages.filter((original) => {
    const message = original.replace(
      /^(.*) must have required property '(.*)'$/,
      (_, parent: string, name: string) =>
        `${pathOf(parent === 'the value' ? '' : parent, name)} must have a value`,
    );
    const path = paths.find((each) => message.startsWith(`${each} must `));
    if (path === undefined) return true;
    const words = PLAINER.reduce((text, [from, to]) => text.replace(from, to), message.slice(path.length));
    if (!problems.has(path)) problems.set(path, `This${words}.`);
    return false;
  });
  return { problems, rest };
}
