import { ForgeError } from '../errors';
import { formatLimit, LIMITS } from '../limits';
import { piecesOf } from './pieces';

/** A document's text in order: all of it, or one page, slide or sheet. */
export interface Section {
  text: string;
  page?: number;
  /** Other spellings by which a word in it is to be found. */
  aliases?: ReadonlyMap<string, string>;
}

export interface Chunk {
  /** The headings above it, outermost first. */
  heading: string;
  page: number | null;
  text: string;
  /** Words that find it and are not in its text. */
  aliases?: string;
}

/** What was taken from a file. */
export interface Reading {
  chunks: Chunk[];
  /** What a person sees in it and the chunks lack, a sentence for each kind. */
  unread: string[];
}

const HEADING_CHARS = 120;

/** The headings that a reader of Markdown is under. They carry over from page to page. */
class Outline {
  private titles: string[] = [];
  private fence = '';

  get path(): string {
    return this.titles.filter(Boolean).join(' › ');
  }

  /** `next` is the line after. An underlined heading takes that too, and must begin its paragraph. */
  headingAt(
    line: string,
    next: string,
    begins: boolean,
  ): { level: number; title: string; lines: number } | undefined {
    const mark = /^ {0,3}(`{3,}|~{3,})/.exec(line)?.[1];
    if (this.fence || mark) {
      if (!this.fence) this.fence = mark ?? '';
      else if (mark?.startsWith(this.fence)) this.fence = '';
      return undefined;
    }
    if (line.length > 2 * HEADING_CHARS) return undefined;
    const [, hashes, title] = /^ {0,3}(#{1,6})[ \t]+(\S.*)$/.exec(line) ?? [];
    if (hashes && title) return { level: hashes.length, title: title.replace(/\s#+\s*$/, ''), lines: 1 };
    const underline = begins && /^[\p{L}\p{N}]/u.test(line) && /^ {0,3}(={3,}|-{3,})\s*$/.exec(next)?.[1];
    return underline ? { level: underline.startsWith('=') ? 1 : 2, title: line, lines: 2 } : undefined;
  }

  enter(level: number, title: string): void {
    this.titles = this.titles.slice(0, level - 1);
    this.titles[level - 1] = title.trim().slice(0, HEADING_CHARS).toWellFormed();
  }
}

/** Checked as the text grows, since a small file can repeat a cell or a header without end. */
export function requireTextWithinLimit(size: number): void {
  if (size <= LIMITS.documentTextBytes) return;
  const limit = formatLimit(LIMITS.documentTextBytes);
  throw new ForgeError('TOO_LARGE', `Its text is larger than the limit of ${limit}.`);
}

/** Passages that never cross a heading or a page. A heading with nothing under it is a passage of its own. */
export function chunksOf(sections: Section[]): Chunk[] {
  const chunks: Chunk[] = [];
  const outline = new Outline();
  let size = 0;
  for (const { text, page = null, aliases } of sections) {
    const lines = text.replace(/[\0\u00ad]/g, '').split(/\r\n?|\n/);
    let body: string[] = [];
    let opened: { level: number; title: string } | undefined;
    const close = (nextLevel: number): void => {
      const alone = opened && nextLevel <= opened.level ? opened.title : '';
      for (const piece of piecesOf(body.some((line) => line.trim()) ? body : [alone])) {
        size += piece.length;
        requireTextWithinLimit(size);
        const others = aliases && piece.match(/\p{L}+/gu)?.flatMap((word) => aliases.get(word) ?? []);
        chunks.push({
          heading: outline.path,
          page,
          text: piece.toWellFormed(),
          aliases: others?.join(' ') || undefined,
        });
      }
      body = [];
    };
    for (let index = 0; index < lines.length;) {
      const line = lines[index] ?? '';
      const heading = outline.headingAt(line, lines[index + 1] ?? '', !body.at(-1)?.trim());
      index += heading?.lines ?? 1;
      if (!heading) {
        body.push(line);
        continue;
      }
      close(heading.level);
      outline.enter(heading.level, heading.title);
      opened = heading;
    }
    close(0);
  }
  return chunks;
}
