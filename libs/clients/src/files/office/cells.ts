import { shownIn, type Span, struckOut, textOfSpans } from '@forge/domain';
import { format, getFormatDateInfo, getFormatFromId, isDateFormat, isValidFormat } from 'numfmt';
import type { OfficeFile } from './office-file';
import { child, childrenOf, isOn, valueOf, type XmlElement } from './xml';

export interface SheetCell {
  /** As the sheet shows it, but with a date in ISO's order. */
  text: string;
  /** Unrounded, unless it is a date. */
  number?: number;
  bold: boolean;
}

interface Style {
  font?: string;
  pattern: string;
  isDate: boolean;
  struck: boolean;
  bold: boolean;
}

const PLAIN: Style = { pattern: 'General', isDate: false, struck: false, bold: false };
const DAYS_FROM_1900_TO_1904 = 1462;
/** These formats show the currency of whichever computer opens the file. */
const LOCAL_CURRENCY = [5, 6, 7, 8, 42, 44];
const SCRIPTS: Record<string, Span['script']> = { superscript: 'super', subscript: 'sub' };

/** 01/02/27 says something else in each country. */
function isoPattern(pattern: string): string | undefined {
  const { year, month, day, hours, seconds } = getFormatDateInfo(pattern);
  if (!month || !(year || day)) return undefined;
  return `yyyy-mm${day ? '-dd' : ''}${hours ? ' hh:mm' : ''}${hours && seconds ? ':ss' : ''}`;
}

function stylesOf(sheet: XmlElement | undefined): Style[] {
  const own = new Map(
    childrenOf(child(sheet, 'numFmts')).map(({ attributes }) => [attributes.numFmtId, attributes.formatCode]),
  );
  const fonts = childrenOf(child(sheet, 'fonts'));
  return childrenOf(child(sheet, 'cellXfs')).map(({ attributes: { numFmtId = '0', fontId = '0' } }) => {
    const id = Number(numFmtId);
    const given = own.get(numFmtId) ?? (LOCAL_CURRENCY.includes(id) ? '#,##0.00' : getFormatFromId(id));
    // The country after a currency's sign does not change how Excel groups digits.
    const pattern =
      given && isValidFormat(given) ? given.replace(/(\[\$[^\]-]+)-[\w-]+\]/g, '$1]') : PLAIN.pattern;
    const isDate = isDateFormat(pattern);
    const font = fonts[Number(fontId)];
    return {
      pattern: (isDate && isoPattern(pattern)) || pattern,
      isDate,
      font: valueOf(font, 'name'),
      struck: isOn(child(font, 'strike')),
      bold: isOn(child(font, 'b')),
    };
  });
}

function unescaped(text: string): string {
  return text.replace(/_x([\dA-F]{4})_/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16)));
}

/** Of a cell or a note. */
export function richText(item: XmlElement | undefined): string {
  const spans = childrenOf(item, 'r').map((run) => ({
    text: shownIn(valueOf(run, 'rPr', 'rFont'), child(run, 't')?.text ?? ''),
    struck: isOn(child(run, 'rPr', 'strike')),
    script: SCRIPTS[valueOf(run, 'rPr', 'vertAlign') ?? ''],
  }));
  return unescaped((child(item, 't')?.text ?? '') + textOfSpans(spans)).replace(/\r\n?/g, '\n');
}

/** Reads a workbook's `c` elements. It gives undefined for a formula that was saved without its result. */
export function cellReader(
  file: OfficeFile,
  styleSheet: XmlElement | undefined,
  from1904: boolean,
): (cell: XmlElement) => SheetCell | undefined {
  const styles = stylesOf(styleSheet);
  const strings: string[] = [];
  file.read(file.linked(file.main, 'sharedStrings')[0], { si: (item) => strings.push(richText(item)) });

  function shown(number: number, { pattern }: Style): string {
    // Excel shortens a general number to fit its column, and keeps 15 digits of it.
    if (/^(general|@)$/i.test(pattern)) return String(Number(number.toPrecision(15)));
    const shift = from1904 && pattern.startsWith('yyyy') ? DAYS_FROM_1900_TO_1904 : 0;
    const text = format(pattern, number + shift, { throws: false, nbsp: false });
    // Some formats show a loss only by its colour.
    const lacksSign =
      number < 0 && /;\s*\[(red|color)/i.test(pattern) && /^[^-−(▲△]*[1-9][^-−)]*$/.test(text);
    return lacksSign ? `-${text.trim()}` : text;
  }

  return (cell) => {
    const { t: type = 'n', s = '0' } = cell.attributes;
    const style = styles[Number(s)] ?? PLAIN;
    const value = child(cell, 'v')?.text ?? '';
    if (value === '' && type === 'n' && child(cell, 'f')) return undefined;
    const number = type === 'n' && value.trim() !== '' ? Number(value) : NaN;
    let text: string;
    if (Number.isFinite(number)) text = shown(number, style);
    else if (type === 's') text = value === '' ? '' : (strings[Number(value)] ?? '');
    else if (type === 'inlineStr') text = richText(child(cell, 'is'));
    else if (type === 'b') text = isOn(value) ? 'TRUE' : 'FALSE';
    else text = type === 'd' ? value.replace(/T00:00:00[.0]*Z?$/, '') : unescaped(value);
    text = shownIn(style.font, text).trim();
    return {
      text: style.struck && !text.includes('~~') ? struckOut(text) : text,
      number: Number.isFinite(number) && !style.isDate ? number : undefined,
      bold: style.bold,
    };
  };
}
