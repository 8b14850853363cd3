import { checkDrawing, checkFields, checkSpec } from './chart-checks';

const bars = { data: { values: [{ a: 1, url: 'x', href: 'y', mark: 7 }] }, mark: 'bar' };

it.each([
  [{ ...bars, data: { url: 'rows.json' } }, 'data has no rows'],
  [{ ...bars, data: { values: [], url: 'rows.json' } }, 'remove data.url'],
  [
    { ...bars, transform: [{ lookup: 'a', from: { data: { name: 'other' } } }] },
    'transform.0.from.data has no rows',
  ],
  [{ ...bars, layer: [{ mark: { type: 'image' } }] }, 'layer.0.mark cannot be image'],
  [{ ...bars, encoding: { href: { field: 'href' } } }, 'remove encoding.href'],
  [{ ...bars, config: { mark: { href: 'x' } } }, 'remove config.mark.href'],
  [{ ...bars, mark: 'pie' }, 'mark must be one of arc, area'],
  [{ ...bars, encoding: { x: 'a' } }, 'encoding.x must be an object'],
  [
    { ...bars, encoding: { x: { field: 'a', type: 'number' } } },
    'encoding.x.type must be one of quantitative',
  ],
  [{ mark: 'bar' }, 'has no data'],
  [{ data: bars.data }, 'has no mark'],
  [{ marks: [] }, 'Write Vega-Lite'],
])('refuses %j', (spec, message) => expect(() => checkSpec(spec)).toThrow(message));

it('takes rows with any column names, and named datasets', () => {
  expect(() => checkSpec(bars)).not.toThrow();
  expect(() => checkSpec({ ...bars, data: { name: 'd' }, datasets: { d: bars.data.values } })).not.toThrow();
});

it('names a field that no row has', () => {
  const columns = new Set(['price', 'no. sold', 'shop']);
  const check = (field: string, more = {}) => checkFields({ encoding: { x: { field } }, ...more }, columns);
  expect(['price', 'no\\. sold', 'shop.name'].flatMap((field) => check(field))).toEqual([]);
  expect(() => check('prize')).toThrow('Did you mean "price"?');
  expect(() => check('no. sold')).toThrow('Write it as "no\\\\. sold"');
  expect(check('total', { transform: [] })).toEqual([expect.stringContaining('which no row has')]);
});

it('refuses paint from outside, but not a gradient or a label that looks like it', () => {
  expect(() => checkDrawing('<path fill="URL(other.svg#a)"/>')).toThrow('loads nothing');
  expect(() => checkDrawing('<path fill="url(#gradient_0)"/><text> fill="url(x)"</text>')).not.toThrow();
});
