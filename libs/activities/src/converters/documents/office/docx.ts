import { child, childrenOf, descendants, isOn, OfficeFile, valueOf, type XmlElement } from '@forge/clients';
import { asProse, LIMITS, noteMark, type Section, textOfSpans } from '@forge/domain';
import { numeral } from '../numerals';
import { type Grid, inOneLine, markdownTable, requireCellsWithinLimit } from '../table';
import { pictureText, type Unread } from '../unread';
import { drawingBlocks } from './drawing';
import { equationText } from './equation';
import { WordLists } from './word-lists';
import { spansOf } from './word-runs';
import { WordStyles } from './word-styles';

const HEADING_CHARS = 120;
const MAX_SPAN = 64;

type NoteKind = 'footnote' | 'endnote' | 'comment';

class WordReader {
  private readonly styles: WordStyles;
  private readonly lists: WordLists;
  /** Those that no text has referred to yet, by kind and id. */
  private readonly notes = new Map<string, { note: XmlElement; path: string }>();
  private readonly noteCounts = { footnote: 0, endnote: 0, comment: 0 };

  constructor(
    private readonly file: OfficeFile,
    private readonly unread: Unread,
  ) {
    this.styles = new WordStyles(file.read(file.linked(file.main, 'styles')[0]));
    this.lists = new WordLists(file.read(file.linked(file.main, 'numbering')[0]), this.styles);
    for (const kind of Object.keys(this.noteCounts))
      for (const path of file.linked(file.main, `${kind}s`))
        for (const note of childrenOf(file.read(path), kind))
          this.notes.set(`${kind} ${note.attributes.id}`, { note, path });
  }

  read(): string {
    const body = child(this.file.read(this.file.main), 'body');
    const blocks = this.blocks(body, this.file.main);
    return [...this.margins(body), ...blocks].join('\n\n');
  }

  /** What the headers and footers say, once. */
  private margins(body: XmlElement | undefined): string[] {
    const paths = descendants(body, 'sectPr').flatMap((section) =>
      descendants(section, 'headerReference', 'footerReference')
        .filter(({ attributes }) => attributes.type !== 'first' || isOn(child(section, 'titlePg')))
        .flatMap(({ attributes }) => this.file.target(this.file.main, attributes.relationship) ?? []),
    );
    const blocks = [...new Set(paths)].flatMap((path) => this.blocks(this.file.read(path), path));
    return [...new Set(blocks)].filter((text) => !/^\W*(page )?\d+( of \d+)?\W*$/i.test(text));
  }

  private blocks(parent: XmlElement | undefined, path: string): string[] {
    return childrenOf(parent)
      .flatMap((element) => {
        const { name } = element;
        if (name === 'p') return this.paragraph(element, path);
        if (name === 'tbl') return this.table(element, path);
        if (name === 'oMath') return equationText(element);
        if (name === 'altChunk' || name === 'subDoc') this.unread.add('object');
        return name === 'del' || name === 'moveFrom' ? [] : this.blocks(element, path);
      })
      .filter(Boolean);
  }

  /** The paragraph, and then its text boxes and notes, which so stay near what they belong to. */
  private paragraph(paragraph: XmlElement, path: string): string[] {
    const asides: string[][] = [];
    const spans = spansOf(paragraph, this.styles, (element) => {
      const kind = /^(footnote|endnote|comment)Reference$/.exec(element.name)?.[1];
      if (kind) return this.note(kind as NoteKind, element, asides);
      if (['drawing', 'pict', 'object'].includes(element.name)) asides.push(this.drawing(element, path));
      return '';
    });
    const text = textOfSpans(spans).trim();
    const mark = child(paragraph, 'pPr', 'rPr');
    const isGone = child(mark, 'del') ?? child(mark, 'moveFrom') ?? isOn(child(mark, 'vanish'));
    const item = isGone && !text ? undefined : this.lists.next(paragraph);
    if (!text) return asides.flat();
    const line = item?.label ? `${item.label} ${text}` : text;
    const level = this.styles.headingLevel(paragraph);
    const block =
      level > 0 && line.length <= HEADING_CHARS
        ? `${'#'.repeat(Math.min(level, 6))} ${inOneLine(line)}`
        : asProse('  '.repeat(item?.level ?? 0) + line);
    return [block, ...asides.flat()];
  }

  /** Returns its mark. */
  private note(kind: NoteKind, reference: XmlElement, asides: string[][]): string {
    const key = `${kind} ${reference.attributes.id}`;
    const { note, path = '' } = this.notes.get(key) ?? {};
    if (!note) return '';
    this.notes.delete(key);
    const text = inOneLine(this.blocks(note, path).join('\n\n'));
    if (kind === 'comment' || isOn(reference.attributes.customMarkFollows)) {
      asides.push([`[${kind === 'comment' ? 'Comment' : 'Note'}: ${text}]`]);
      return '';
    }
    const mark = noteMark(numeral(++this.noteCounts[kind], kind === 'endnote' ? 'i' : '1'));
    asides.push([`${mark}: ${text}`]);
    return mark;
  }

  private drawing(element: XmlElement, path: string): string[] {
    if (child(element, 'OLEObject')) {
      this.unread.add('object');
      return [];
    }
    const isPicture = descendants(element, 'pic').length > 0;
    const described = isPicture ? pictureText(descendants(element, 'docPr')[0]?.attributes.descr) : '';
    return [
      ...new Set([described, ...drawingBlocks(element, { file: this.file, path, unread: this.unread })]),
      ...descendants(element, 'txbxContent').flatMap((box) => this.blocks(box, path)),
    ];
  }

  private table(table: XmlElement, path: string): string {
    const rows = descendants(table, 'tr').filter((row) => !child(row, 'trPr', 'del'));
    const spanOf = (value: string | undefined): number => Math.min(Number(value) || 0, MAX_SPAN);
    const grid: Grid = [];
    let size = 0;
    for (const row of rows) {
      const cells: Grid[number] = Array.from({ length: spanOf(valueOf(row, 'trPr', 'gridBefore')) });
      for (const element of descendants(row, 'tc')) {
        const goesOn = (merge: string): boolean =>
          child(element, 'tcPr', merge) !== undefined && valueOf(element, 'tcPr', merge) !== 'restart';
        const merged = goesOn('vMerge')
          ? grid.at(-1)?.[cells.length]
          : goesOn('hMerge')
            ? cells.at(-1)
            : undefined;
        const cell = merged ?? { text: this.blocks(element, path).join('\n\n') };
        const span = Math.max(spanOf(valueOf(element, 'tcPr', 'gridSpan')), 1);
        cells.push(...Array.from({ length: span }, () => cell));
      }
      requireCellsWithinLimit((size += cells.length));
      grid.push(cells);
    }
    return markdownTable(
      grid,
      rows.findIndex((row) => !isOn(child(row, 'trPr', 'tblHeader'))),
    );
  }
}

export async function readDocx(bytes: Buffer, unread: Unread): Promise<Section[]> {
  const file = await OfficeFile.open(bytes, 'DOCX', LIMITS.documentTextBytes);
  return [{ text: new WordReader(file, unread).read() }];
}
