import { parseDocument, stringify, visit } from 'yaml';
import { isJsonObject, type JsonObject } from '../values/json';
import { EXACT_NUMBER_TAG } from '../values/yaml-tags';

export interface FrontMatter {
  fields: JsonObject;
  body: string;
}

function readFields(text: string): JsonObject | undefined {
  const document = parseDocument(text, { uniqueKeys: false });
  if (document.errors.length > 0) return undefined;
  visit(document, {
    Scalar(_key, scalar) {
      // A version such as 1.10 must not become 1.1.
      if (typeof scalar.value === 'number' && String(scalar.value) !== scalar.source)
        scalar.value = scalar.source;
    },
  });
  try {
    // Through JSON, which refuses a value that holds itself.
    const value: unknown = JSON.parse(JSON.stringify(document.toJS() ?? {}));
    return isJsonObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** People write a colon in a description without quotes, which YAML refuses. Each such value becomes a block. */
function withBlocks(text: string): string {
  return text
    .split(/\n(?=\S)/)
    .map((entry) => {
      const [, key, value] = /^([\w-]+):[ \t]+(\S.*)$/s.exec(entry) ?? [];
      if (!value || readFields(entry)) return entry;
      return `${key}: >-\n${value.replace(/^[ \t]*/gm, '  ')}`;
    })
    .join('\n');
}

/** A string says why it cannot be read. */
export function readFrontMatter(file: string): FrontMatter | string {
  const text = file.replace(/\r\n?/g, '\n').trimStart();
  const opening = /^---[ \t]*\n/.exec(text)?.[0];
  const closing = opening && /^---[ \t]*$/m.exec(text.slice(opening.length));
  if (!opening || !closing) return 'it must start with its name and description between two --- lines';
  // No-break spaces come with text that was copied from a page, and YAML takes them for letters.
  const head = text.slice(opening.length, opening.length + closing.index).replaceAll('\u00a0', ' ');
  const fields = readFields(head) ?? readFields(withBlocks(head));
  if (!fields) return 'what stands between its --- lines is not YAML';
  const body = text.slice(opening.length + closing.index + closing[0].length);
  return { fields, body: body.replace(/^\n\n?/, '') };
}

export function writeFrontMatter({ fields, body }: FrontMatter): string {
  return `---\n${stringify(fields, { lineWidth: 0, aliasDuplicateObjects: false, customTags: [EXACT_NUMBER_TAG] })}---\n\n${body}`;
}
