import { LIMITS } from '../limits';

/** A document's text in order: all of it, or for a PDF, one page. */
export interface Section {
  text: string;
  page?: number;
  /** Its lines are taken as they are, and none is a heading. */
  plain?: boolean;
}

export interface Chunk {
  /** The headings above it, outermost first. */
  heading: string;
  page: number | null;
  text: string;
}

const HEADING_CHARS = 120;
/** Where to cut what is too long, best first: between paragraphs, lines, sentences and words. */
const BREAKS = [/\n\s*?\n/g, /\n/g, /[.!?]\s|[。！？]/g, /\s/g];

function cutPoint(text: string, from: number): number {
  const end = from + LIMITS.passageChars;
  if (end >= text.length) return text.length;
  // Not in the first third, so that a short line before a long one does not stand alone.
  const start = from + LIMITS.passageChars / 3;
  const window = text.slice(start, end);
  for (const pattern of BREAKS) {
    const last = [...window.matchAll(pattern)].at(-1);
    if (last) return start + last.index + last[0].length;
  }
  return (text.codePointAt(end - 1) ?? 0) > 0xffff ? end - 1 : end;
}

function* split(text: string): Generator<string> {
  for (let from = 0; from < text.length;) {
    const to = cutPoint(text, from);
    const piece = text.slice(from, to).trim();
    if (piece) yield piece;
    from = to;
  }
}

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

/** Passages that never cross a heading or a page. A heading with nothing under it is a passage of its own. */
export function chunksOf(sections: Section[]): Chunk[] {
  const chunks: Chunk[] = [];
  const outline = new Outline();
  for (const { text, page = null, plain } of sections) {
    const lines = text.replaceAll('\0', '').split(/\r\n?|\n/);
    let body: string[] = [];
    let opened: { level: number; title: string } | undefined;
    const close = (nextLevel: number): void => {
      const whole = body.join('\n').trim();
      const alone = opened && nextLevel <= opened.level ? opened.title : '';
      for (const piece of split(whole || alone)) chunks.push({ heading: outline.path, page, text: piece });
      body = [];
    };
    for (let index = 0; index < lines.length;) {
      const line = lines[index] ?? '';
      const heading = plain
        ? undefined
        : outline.headingAt(line, lines[index + 1] ?? '', !body.at(-1)?.trim());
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
