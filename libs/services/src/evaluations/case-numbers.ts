import { type SheetRow, unreadable } from '@forge/clients';
import { decimalMarkOf, withPoint } from '@forge/domain';

/**
 * Rewrites a column of numbers as JSON has them, however they were typed or formatted. Where one could be read in
 * two ways, as 1,234 can, the others in the column decide.
 */
export function unifyNumbers(rows: SheetRow[], column: number, placeOf: (row: SheetRow) => string): void {
  const typed = rows.filter(({ numbers }) => numbers?.[column] === undefined);
  const marks = new Set(typed.map(({ cells }) => decimalMarkOf(cells[column] ?? '')).filter(Boolean));
  const [usual] = marks.size === 1 ? marks : [];
  for (const row of rows) {
    const text = row.cells[column] ?? '';
    const stored = row.numbers?.[column];
    if (stored !== undefined) {
      row.cells[column] = String(Number(stored.toPrecision(15)));
      continue;
    }
    const [asComma, asPoint] = [withPoint(text, ','), withPoint(text, '.')];
    // 1.234 is as JSON has it, unless its column has commas.
    const mark = decimalMarkOf(text) ?? usual ?? (text.includes(',') || marks.has(',') ? undefined : '.');
    if (!mark && asComma !== asPoint)
      throw unreadable(
        `${placeOf(row)} has ${text.trim()}, which could be ${asComma} or ${asPoint}. Write ${asComma} or ${asPoint}, and the rest of its column alike.`,
      );
    row.cells[column] = (mark === ',' ? asComma : asPoint) ?? text;
  }
}
