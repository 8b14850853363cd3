import { child, childrenOf, descendants, type XmlElement } from '@forge/clients';
import { format, isDateFormat } from 'numfmt';
import { inOneLine, pipeTable, requireCellsWithinLimit } from '../table';

/** The values that a chart keeps a copy of, by their place. */
function pointsOf(data: XmlElement | undefined): Map<number, string> {
  const code = descendants(data, 'formatCode')[0]?.text ?? 'General';
  const pattern = isDateFormat(code) ? 'yyyy-mm-dd' : code;
  const points = new Map<number, string>();
  // Categories can have levels, of which the innermost comes first.
  for (const point of descendants(data, 'pt').reverse()) {
    const [at, value] = [Number(point.attributes.idx), child(point, 'v')?.text ?? ''];
    const isPlain = /^general$/i.test(pattern) || !Number.isFinite(Number(value));
    const text = isPlain ? value : format(pattern, Number(value), { throws: false, nbsp: false });
    points.set(at, inOneLine(`${points.get(at) ?? ''} ${text}`));
  }
  return points;
}

/** A chart as the table that it draws. Empty if the file has no copy of its values. */
export function chartText(
  chart: XmlElement | undefined,
  textOf: (body: XmlElement | undefined) => string,
): string {
  const series = descendants(chart, 'ser').map((each, at) => ({
    name: descendants(child(each, 'tx'), 'v')[0]?.text ?? `Series ${at + 1}`,
    categories: pointsOf(child(each, 'cat') ?? child(each, 'xVal')),
    values: pointsOf(child(each, 'val') ?? child(each, 'yVal')),
    isScattered: childrenOf(each, 'xVal').length > 0,
  }));
  if (!series.some(({ values }) => values.size > 0)) return '';
  // Series share their categories, but the points of a scatter chart are each series' own.
  const groups = series.some(({ isScattered }) => isScattered) ? series.map((each) => [each]) : [series];
  const tables = groups.map((group) => {
    const places = [...new Set(group.flatMap(({ values }) => [...values.keys()]))].sort((a, b) => a - b);
    requireCellsWithinLimit(places.length * group.length);
    const rows = places.map((at) => [
      group[0]?.categories.get(at) ?? '',
      ...group.map(({ values }) => values.get(at) ?? ''),
    ]);
    return pipeTable(['', ...group.map(({ name }) => inOneLine(name))], rows);
  });
  const titles = descendants(chart, 'title').map((title) => inOneLine(textOf(child(title, 'tx', 'rich'))));
  const named = titles.filter(Boolean).join('; ');
  return [named ? `Chart: ${named}` : 'Chart', ...tables].join('\n\n');
}
