import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/build';

/** What a guide has its reader do or look at. */
type Instruction =
  | { is: 'file'; name: string; text: string }
  | { is: 'command'; text: string; shows?: string }
  | { is: 'picture'; name: string };

const BLOCK_OR_PICTURE = /^```(\w*)\n(.*?)^```|^!\[[^\]]*\]\(\.\.\/images\/([\w-]+)\.\w+\)/gms;

/** A YAML block is the file that its first line names, and a text block is what the command before it shows. */
export function readGuide(name: string): Instruction[] {
  const page = readFileSync(join(ROOT, 'docs/guides', `${name}.md`), 'utf8');
  const instructions: Instruction[] = [];
  for (const [, language, text = '', picture] of page.matchAll(BLOCK_OR_PICTURE)) {
    const file = /^# (\S+\.yaml)\n/.exec(text)?.[1];
    const last = instructions.at(-1);
    if (picture) instructions.push({ is: 'picture', name: picture });
    else if (language === 'sh') instructions.push({ is: 'command', text: text.trim() });
    else if (language === 'yaml' && file) instructions.push({ is: 'file', name: file, text });
    else if (language === 'text' && last?.is === 'command' && !last.shows) last.shows = text.trim();
    else throw new Error(`${name}.md has a block that no test would follow:\n${text}`);
  }
  return instructions;
}

const escaped = (text: string) => text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');

/** Whether each line is in the output, whole and in this order. "…" stands for any text within a line. */
export function isShown(shows: string, output: string): boolean {
  const lines = shows.split('\n').map((line) =>
    line
      .split(/ *… */)
      .map((piece) => escaped(piece).replace(/ +/g, ' +'))
      .join('.*'),
  );
  return new RegExp(lines.map((line) => `^ *${line} *$`).join('[^]*'), 'm').test(output);
}
