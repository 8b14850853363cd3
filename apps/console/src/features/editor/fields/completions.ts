import { CEL_FUNCTIONS } from '@forge/domain';

export interface Completion {
  label: string;
  detail: string;
  /** Takes the place of this many characters before the cursor. */
  replaces: number;
  text: string;
}

const SHOWN = 8;
const CLOSED_TEXT = /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"/g;

/** What could finish the word that an expression ends with. `names` are what it can read, each with its description. */
export function completionsOf(before: string, names: [name: string, detail: string][]): Completion[] {
  if (/['"]/.test(before.replace(CLOSED_TEXT, ''))) return [];
  const chain = /[\w.]*$/.exec(before.slice(-200))?.[0] ?? '';
  const method = /\.([A-Za-z]\w*)?$/.exec(chain)?.[0];
  if (!/^[A-Za-z_.]/.test(chain)) return [];
  const functions = Object.entries(CEL_FUNCTIONS).map(([label, detail]) => ({
    label,
    detail,
    text: label.replace(/\(.+\)$/, '('),
  }));
  return [...names.map(([label, detail]) => ({ label, detail, text: label })), ...functions]
    .flatMap((option) => {
      const typed = option.text.startsWith('.') ? method : chain;
      const fits =
        typed && option.text !== typed && option.text.toLowerCase().startsWith(typed.toLowerCase());
      return fits ? { ...option, replaces: typed.length } : [];
    })
    .sort((a, b) => b.replaces - a.replaces)
    .slice(0, SHOWN);
}
