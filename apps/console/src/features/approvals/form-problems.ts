import { entriesOf, type Entry, type FormField, pathOf, type Problems } from './form-values';

function pathsOf(field: FormField, entry: Entry, path: string): string[] {
  const below = entriesOf(entry).flatMap((each, index) => {
    if (field.type === 'list') return pathsOf(field.item, each, pathOf(path, index));
    const child = field.type === 'group' ? field.fields[index] : undefined;
    return child ? pathsOf(child, each, pathOf(path, child.name)) : [];
  });
  return [path, ...below];
}

/** Puts each of the server's problems, such as "limit must be at most 5000", at its field. `rest` belong to none. */
export function placeProblems(
  fields: FormField[],
  entries: Entry[],
  messages: string[],
): { problems: Problems; rest: string[] } {
  const paths = fields.flatMap((field, index) => pathsOf(field, entries[index] ?? '', field.name));
  const problems: Problems = new Map();
  const rest = messages.filter((message) => {
    const path = paths.find((each) => message.startsWith(`${each} must `));
    if (path === undefined) return true;
    if (!problems.has(path)) problems.set(path, `This${message.slice(path.length)}.`);
    return false;
  });
  return { problems, rest };
}
