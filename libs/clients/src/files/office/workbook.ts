import { ForgeError } from '@forge/domain';
import type { Row } from '../table';
import { unreadable } from '../text';
import { cellReader, richText, type SheetCell } from './cells';
import { controlsOf } from './controls';
import type { OfficeFile } from './office-file';
import { child, childrenOf, descendants, isOn, type XmlElement } from './xml';

export interface SheetRow extends Row {
  /** Of the cells that hold one. */
  numbers?: (number | undefined)[];
  /** Every cell that is filled is. */
  bold?: boolean;
}

export interface Sheet {
  name: string;
  /** Its part in the file. */
  path: string;
  /** Such a sheet is not read. */
  hidden: boolean;
  /** Without the rows and columns that are empty or hidden. A merged cell is wherever it reaches. */
  rows: SheetRow[];
  /** Those that hold something. */
  hiddenRows: number;
  hiddenColumns: number;
  /** The cells whose formula was saved without its result. */
  uncalculated: string[];
  /** The ranges in which a conditional format may strike text out. */
  struckByRule: string[];
  /** Those that are a cell's value. */
  pictures: number;
  /** Form controls whose value is not read. */
  controls: number;
  notes: { cell: string; text: string }[];
}

/** Cells by their row and column, both from 1. */
type Grid = Map<number, Map<number, SheetCell>>;
type Spend = (cells: number) => void;

/** What all of a workbook's sheets share. */
interface Book {
  file: OfficeFile;
  readCell: ReturnType<typeof cellReader>;
  /** The looks that conditional formats give. */
  conditionalLooks: XmlElement[];
  /** It asks to be calculated when it is opened. */
  isStale: boolean;
  spend: Spend;
}

const LAST_COLUMN = 16_384;

function placeOf(reference: string): { row: number; column: number } {
  const [, letters = '', digits = ''] = /^\$?([A-Z]{1,3})\$?(\d+)$/.exec(reference.toUpperCase()) ?? [];
  const column = [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0);
  return { row: Number(digits), column };
}

function fillMerged(grid: Grid, columns: number[], merges: XmlElement[], spend: Spend): void {
  for (const merge of merges) {
    const [from, to = from] = (merge.attributes.ref ?? '').split(':').map(placeOf);
    const cell = from && grid.get(from.row)?.get(from.column);
    if (!from || !to || !cell) continue;
    // A title across the sheet is said once.
    const isAlone = grid.get(from.row)?.size === 1 && (to.row === from.row || !grid.has(to.row));
    if (from.column === columns[0] && isAlone && to.column > from.column) continue;
    const reached = columns.filter((column) => column >= from.column && column <= to.column);
    spend(Math.max(to.row - from.row + 1, 1) * Math.max(reached.length, 1));
    for (let row = from.row; row <= to.row; row++)
      for (const column of reached) grid.get(row)?.set(column, cell);
  }
}

function readCells({ file, readCell, conditionalLooks, isStale, spend }: Book, sheet: Sheet): void {
  const grid: Grid = new Map();
  const isHidden = new Uint8Array(LAST_COLUMN + 1);
  const [used, hidden] = [new Set<number>(), new Set<number>()];
  const hiddenLines = new Set<number>();
  const formulas = { zeros: [] as { row: number; column: number; name: string }[], others: 0 };
  let line = 0;
  const root = file.read(sheet.path, {
    col({ attributes }) {
      if (isOn(attributes.hidden)) isHidden.fill(1, Number(attributes.min), Number(attributes.max) + 1);
    },
    row(row) {
      line = Number(row.attributes.r) || line + 1;
      const cells = new Map<number, SheetCell>();
      let column = 0;
      for (const element of childrenOf(row, 'c')) {
        column = placeOf(element.attributes.r ?? '').column || column + 1;
        const cell = readCell(element);
        const name = element.attributes.r ?? `row ${line}`;
        if (isStale && cell && child(element, 'f')) {
          if (child(element, 'v')?.text === '0') formulas.zeros.push({ row: line, column, name });
          else formulas.others++;
        }
        if (!cell) sheet.uncalculated.push(name);
        else if (element.attributes.vm && cell.text === '#VALUE!') sheet.pictures++;
        else if (cell.text && isHidden[column]) hidden.add(column);
        else if (cell.text) cells.set(column, cell);
      }
      if (isOn(row.attributes.hidden)) hiddenLines.add(line);
      if (cells.size === 0) return;
      if (isOn(row.attributes.hidden)) return void sheet.hiddenRows++;
      grid.set(line, cells);
      for (const at of cells.keys()) used.add(at);
    },
  });
  if (!root) throw unreadable(`Its sheet "${sheet.name}" is missing from the file.`);
  // Programs that cannot calculate save 0 for every formula.
  for (const { row, column, name } of formulas.others > 0 ? [] : formulas.zeros) {
    grid.get(row)?.delete(column);
    sheet.uncalculated.push(name);
  }
  const { boxes, others } = controlsOf(file, sheet.path);
  sheet.controls = others;
  for (const { row, column, text } of boxes) {
    if (isHidden[column] || hiddenLines.has(row)) continue;
    const cells = grid.get(row) ?? new Map<number, SheetCell>();
    grid.set(
      row,
      cells.set(column, { text: `${cells.get(column)?.text ?? ''} ${text}`.trim(), bold: false }),
    );
    used.add(column);
  }
  sheet.struckByRule = childrenOf(root, 'conditionalFormatting')
    .filter(({ children }) =>
      children.some(({ attributes }) =>
        isOn(child(conditionalLooks[Number(attributes.dxfId)], 'font', 'strike')),
      ),
    )
    .map(({ attributes }) => attributes.sqref ?? '');
  const columns = [...used].sort((a, b) => a - b);
  spend(grid.size * columns.length);
  fillMerged(grid, columns, childrenOf(child(root, 'mergeCells')), spend);
  sheet.hiddenColumns = hidden.size;
  sheet.rows = [...grid]
    .filter(([, cells]) => cells.size > 0)
    .sort(([a], [b]) => a - b)
    .map(([at, cells]) => ({
      line: at,
      cells: columns.map((column) => cells.get(column)?.text ?? ''),
      numbers: columns.map((column) => cells.get(column)?.number),
      afterGap: !grid.has(at - 1),
      bold: [...cells.values()].every(({ bold }) => bold),
    }));
  sheet.notes = descendants(file.read(file.linked(sheet.path, 'comments')[0]), 'comment')
    .map((note) => ({ cell: note.attributes.ref ?? '', text: richText(child(note, 'text')) }))
    .filter(({ cell }) => !isHidden[placeOf(cell).column]);
}

/** Its sheets in order, as a person who opens it sees them. */
export function readWorkbook(file: OfficeFile, maxCells: number): Sheet[] {
  const book = file.read(file.main);
  const styles = file.read(file.linked(file.main, 'styles')[0]);
  const readCell = cellReader(file, styles, isOn(child(book, 'workbookPr')?.attributes.date1904));
  let spent = 0;
  const spend: Spend = (cells) => {
    if ((spent += cells) > maxCells)
      throw new ForgeError('TOO_LARGE', `It has more than the limit of ${maxCells} cells.`);
  };
  const conditionalLooks = childrenOf(child(styles, 'dxfs'));
  const isStale = isOn(child(book, 'calcPr')?.attributes.fullCalcOnLoad);
  return childrenOf(child(book, 'sheets')).map(({ attributes: { name = '', state = '', relationship } }) => {
    const sheet: Sheet = {
      name,
      path: file.target(file.main, relationship) ?? '',
      hidden: /hidden/i.test(state),
      rows: [],
      hiddenRows: 0,
      hiddenColumns: 0,
      uncalculated: [],
      struckByRule: [],
      pictures: 0,
      controls: 0,
      notes: [],
    };
    if (!sheet.hidden) readCells({ file, readCell, conditionalLooks, isStale, spend }, sheet);
    return sheet;
  });
}
