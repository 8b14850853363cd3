import { didYouMean, isJsonObject, type Json, type JsonObject } from '@forge/domain';

const MARKS = [
  'arc',
  'area',
  'bar',
  'boxplot',
  'circle',
  'errorband',
  'errorbar',
  'geoshape',
  'line',
  'point',
  'rect',
  'rule',
  'square',
  'text',
  'tick',
  'trail',
];
const TYPES = ['quantitative', 'temporal', 'nominal', 'ordinal', 'geojson'];
/** Under these keys are rows and notes, whose names mean nothing to Vega-Lite. */
const CONTENT = ['values', 'datasets', 'usermeta'];
const INLINE = 'Put the rows in the spec, as "data": {"values": [{…}, …]}.';
/** A colour or a style that a browser would go and get. It can come from a row, so the drawing is what is checked. */
const OUTSIDE_PAINT = /<[^<>]*\s(?:fill|stroke|style)="[^"]*(?:url\((?!#)|image-set\(|\\)/i;

type Field = [key: string, value: Json, path: string];

function* fieldsOf(value: Json, path = ''): Generator<Field> {
  if (typeof value !== 'object' || value === null) return;
  for (const [key, child] of Object.entries(value) as [string, Json][]) {
    yield [key, child, path + key];
    if (!CONTENT.includes(key)) yield* fieldsOf(child, `${path}${key}.`);
  }
}

/** Refuses what would load or link to anything, and the slips for which Vega-Lite's own message is no help. */
export function checkSpec(spec: JsonObject): void {
  if ('marks' in spec) throw new Error('This is a Vega spec. Write Vega-Lite, with "mark" and "encoding".');
  const fields = [...fieldsOf(spec)];
  for (const [key, value, path] of fields) {
    const mark = isJsonObject(value) ? value.type : value;
    if (key === 'mark' && mark === 'image')
      throw new Error(`A chart loads nothing, so ${path} cannot be image.`);
    if (key === 'mark' && !path.startsWith('config.') && !MARKS.includes(mark as string))
      throw new Error(`${path} must be one of ${MARKS.join(', ')}.`);
    if (/(^|\.)encoding\.\w+$/.test(path) && typeof value === 'string')
      throw new Error(
        `${path} must be an object, such as {"field": ${JSON.stringify(value)}, "type": "nominal"}.`,
      );
    if (/(^|\.)encoding\.\w+\.type$/.test(path) && !TYPES.includes(value as string))
      throw new Error(`${path} must be one of ${TYPES.join(', ')}.`);
    if (key === 'url') throw new Error(`A chart loads nothing, so remove ${path}. ${INLINE}`);
    if (key === 'href') throw new Error(`A chart links to nothing, so remove ${path}.`);
    if (key === 'data' && value !== null && !hasRows(value, spec))
      throw new Error(`${path} has no rows. ${INLINE}`);
  }
  if (!fields.some(([key]) => key === 'data')) throw new Error(`The spec has no data. ${INLINE}`);
  if (!fields.some(([key]) => key === 'mark'))
    throw new Error('The spec has no mark. Add one, such as "mark": "bar".');
}

function hasRows(data: Json, { datasets }: JsonObject): boolean {
  if (!isJsonObject(data)) return false;
  if (['values', 'sequence', 'sphere', 'graticule'].some((key) => key in data)) return true;
  return typeof data.name === 'string' && isJsonObject(datasets) && data.name in datasets;
}

/**
 * Vega-Lite draws an empty chart for a field that no row has. That is an error, or only a warning after a
 * transform, which may have left no rows to tell by.
 */
export function checkFields(spec: JsonObject, columns: Set<string>): string[] {
  const fields = [...fieldsOf(spec)];
  const problems = fields.flatMap(([key, name, path]) => {
    if (key !== 'field' || typeof name !== 'string' || name === '*' || !/(^|\.)encoding\./.test(path))
      return [];
    if (columns.size === 0 || columns.has(name.replaceAll('\\', ''))) {
      const escaped = name.replace(/[.[\]]/g, '\\$&');
      const misread = columns.has(name) && escaped !== name && !columns.has(name.split(/[.[]/)[0] ?? '');
      return misread ? `${path} is read as a path. Write it as ${JSON.stringify(escaped)}.` : [];
    }
    if (columns.has(name.split(/[.[]/)[0] ?? '')) return [];
    const hint = didYouMean(name, columns) || `. The rows have: ${[...columns].slice(0, 30).join(', ')}.`;
    return `${path} is "${name}", which no row has${hint}`;
  });
  if (problems.length > 0 && !fields.some(([key]) => key === 'transform' || key === 'sequence'))
    throw new Error(problems.join('\n'));
  return problems;
}

export function checkDrawing(svg: string): void {
  if (OUTSIDE_PAINT.test(svg))
    throw new Error('A chart loads nothing, so no colour or style can be a url().');
}
