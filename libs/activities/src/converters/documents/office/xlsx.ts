import { OfficeFile, readWorkbook } from '@forge/clients';
import { LIMITS, type Section } from '@forge/domain';
import { sheetText } from '../sheet';
import { inOneLine } from '../table';
import { counted, listed, type Unread } from '../unread';
import { drawingBlocks } from './drawing';

/** A section for each sheet, under its name. */
export async function readXlsx(bytes: Buffer, unread: Unread): Promise<Section[]> {
  const file = await OfficeFile.open(bytes, 'XLSX', LIMITS.documentTextBytes);
  const sheets = readWorkbook(file, LIMITS.tableCells);
  const hidden = sheets.flatMap((sheet) => {
    const lines = [
      sheet.hiddenRows > 0 && counted(sheet.hiddenRows, 'row'),
      sheet.hiddenColumns > 0 && counted(sheet.hiddenColumns, 'column'),
    ].filter((text) => text !== false);
    if (sheet.hidden) return `the sheet "${sheet.name}"`;
    return lines.map((text) => `${text} of "${sheet.name}"`);
  });
  if (hidden.length > 0) unread.say(`What is hidden is left out: ${listed(hidden)}.`);
  const uncalculated = sheets.flatMap(({ name, uncalculated }) =>
    uncalculated.map((cell) => `${name}!${cell}`),
  );
  if (uncalculated.length > 0)
    unread.say(
      `No result is saved for the formula in ${listed(uncalculated)}. Open the file in a spreadsheet and save it.`,
    );
  const ruled = sheets.flatMap(({ name, struckByRule }) => struckByRule.map((cells) => `${name}!${cells}`));
  if (ruled.length > 0)
    unread.say(`A rule may strike out text in ${listed(ruled)}, which is read as if it did not.`);

  return sheets.flatMap(({ name, path: sheetPath, hidden: isHidden, rows, notes, pictures, controls }) => {
    if (isHidden) return [];
    unread.add('picture', pictures);
    unread.add('control', controls);
    const drawings = file.linked(sheetPath, 'drawing').flatMap((path) => {
      const drawing = file.read(path);
      return drawing ? drawingBlocks(drawing, { file, path, unread }) : [];
    });
    unread.add(
      'object',
      file.linked(sheetPath, 'oleObject').length + file.linked(sheetPath, 'package').length,
    );
    const firstCells = new Map(rows.map(({ line, cells }) => [String(line), cells.find(Boolean)]));
    const comments = notes.map(({ cell, text }) => {
      const row = firstCells.get(cell.replace(/\D/g, ''))?.slice(0, 100);
      return inOneLine(`[Note on ${cell}${row ? `, in the row of ${row}` : ''}: ${text}]`);
    });
    const blocks = [sheetText(rows), ...drawings, ...comments].filter(Boolean);
    return blocks.length > 0 ? { text: [`# ${inOneLine(name)}`, ...blocks].join('\n\n') } : [];
  });
}
