import { tickBox } from '@forge/domain';
import type { OfficeFile } from './office-file';
import { child, descendants, type XmlElement } from './xml';

/** A box to tick that floats over a cell. Rows and columns count from 1. */
interface TickBox {
  row: number;
  column: number;
  text: string;
}

const allText = ({ text, children }: XmlElement): string => [text, ...children.map(allText)].join(' ');

/** A sheet's form controls: its boxes to tick, and how many others show a value. */
export function controlsOf(file: OfficeFile, path: string): { boxes: TickBox[]; others: number } {
  const found = { boxes: [] as TickBox[], others: 0 };
  // Notes have such a drawing too.
  if (file.linked(path, 'ctrlProp').length === 0) return found;
  for (const shape of file
    .linked(path, 'vmlDrawing')
    .flatMap((part) => descendants(file.read(part), 'shape'))) {
    const data = child(shape, 'ClientData');
    const type = data?.attributes.ObjectType ?? '';
    if (/visibility:\s*hidden/.test(shape.attributes.style ?? '')) continue;
    if (/^(Drop|List|Scroll)$/.test(type)) found.others++;
    if (type !== 'Checkbox' && type !== 'Radio') continue;
    // Each corner is a column, pixels into it, a row and pixels into that.
    const [column = 0, , top = 0, , , , bottom = 0, into = 0] = (child(data, 'Anchor')?.text ?? '')
      .split(',')
      .map(Number);
    const row = bottom - top === 1 && into >= 12 ? bottom : Math.floor((top + bottom) / 2);
    const label = descendants(shape, 'textbox').map(allText).join(' ');
    const text = `${tickBox(child(data, 'Checked')?.text.trim() === '1')} ${label}`
      .replace(/\s+/g, ' ')
      .trim();
    found.boxes.push({ row: row + 1, column: column + 1, text });
  }
  return found;
}
