import { emptyScope } from '../values/scope';
import { patternOfFailure } from './cause';
import { isNarrowed, timeRangeOf, withFixedTimes } from './filter';
import { filterOfParams, pathOfRuns } from './filter-params';
import { fillLabels, readLabelLines, readLabels } from './labels';
import { termsOfSearch, termsOfText, textOfJson } from './words';

function finds(search: string, value: unknown): boolean {
  const [wanted, terms] = [termsOfSearch(search), termsOfText(textOfJson(JSON.stringify(value)))];
  return wanted.length > 0 && wanted.every((term) => terms.includes(term));
}

describe('words', () => {
  it.each<[string, unknown]>([
    ['1001', 'order 1001'],
    ['1001', { order: 1001 }],
    ['1001', 'ORD-1001'],
    ['1001', 'ORD1001'],
    ['1001', 'https://shop.example/orders/1001?x=1'],
    ['1001', '注文１００１番'],
    ['1001', 'line\n1001'],
    ['#1001', [1000, 1001]],
    ['ord1001', 'ORD_1001'],
    ['order 1001', { order: 1001 }],
    ['Ann@Example.com', 'Write to ann@example.com.'],
    ['müller', '{"name":"M\\u00fcller"}'],
    ['muller', 'MÜLLER'],
    ['new', 'C:\\new'],
    ['заказ', 'ЗАКАЗ №7'],
    ['οδος', 'ΟΔΌΣ'],
    ['東京', '注文は東京都へ'],
    ['주문', '주문을 취소'],
    ['สินค้า', 'ส่งสินค้าแล้ว'],
    ['طلب', 'طَلَب جديد'],
    ['आदेश', 'नया आदेश'],
    ['🚨', 'alert🚨'],
  ])('%s finds %j', (search, value) => expect(finds(search, value)).toBe(true));

  it.each<[string, unknown]>([
    ['1001', 'order 10010'],
    ['1001', '10.01'],
    ['ORD-1001', 'ORD-7 costs 1001'],
    ['ann@example.com', 'ann@other.org bob@example.com'],
    ['東京', '京都の東'],
    ['!!', '!!'],
  ])('%s does not find %j', (search, value) => expect(finds(search, value)).toBe(false));

  it('finds any text by itself, in terms that Postgres can hold', () => {
    const alphabet = [...'aZ09 -_.@é東ー한\0"\\\n😀ß', '\ud800', '\u0301', 'x'.repeat(70)];
    let seed = 7;
    const pick = () => alphabet[(seed = (seed * 48271) % 2147483647) % alphabet.length];
    for (let round = 0; round < 500; round++) {
      const text = `q ${Array.from({ length: 12 }, pick).join('')}`;
      expect([text, finds(text, text)]).toEqual([text, true]);
      for (const term of termsOfText(text)) expect(term).toMatch(/^[^\s\0\p{Cs}]{1,129}$/u);
    }
  });
});

describe('causes', () => {
  it.each([
    ['No order 1001 (attempt 3)', 'No order 7'],
    ['Order ORD-1001 of ann@a.example is locked', 'Order X9 of bob@b.example is locked'],
    [
      'GET /o/6f1c2a34-aaaa-4bbb-8ccc-123456789abc failed',
      'GET /o/abcdefab-abcd-4bbb-8ccc-000000000000 failed',
    ],
    ['No such customer: cus_QxTbLmRw', 'No such customer: cus_9x1'],
    ['Items 1, 2, 3 cost -1.50 at 2027-01-31T09:00:00Z', 'Items 9 cost 12 at 2028-02-01T10:00:00.123Z'],
  ])('takes "%s" and "%s" for one', (a, b) => expect(patternOfFailure(a)).toBe(patternOfFailure(b)));

  it.each([
    ['The provider answered 503', 'The provider answered 404'],
    ['The card was declined', 'The card has expired'],
  ])('keeps "%s" and "%s" apart', (a, b) => expect(patternOfFailure(a)).not.toBe(patternOfFailure(b)));
});

describe('times', () => {
  const now = new Date('2027-03-14T12:00:00Z');

  it.each([
    ['2h', '2027-03-14T10:00', '2027-03-14T10:00'],
    [' 3 Days ago', '2027-03-11T12:00', '2027-03-11T12:00'],
    ['1h 30min', '2027-03-14T10:30', '2027-03-14T10:30'],
    ['2027-01-31', '2027-01-31T00:00', '2027-02-01T00:00'],
    ['2027-01-31 09:00+02:00', '2027-01-31T07:00', '2027-01-31T07:00'],
    ['yesterday', '2027-03-13T00:00', '2027-03-14T00:00'],
  ])('reads %s', (text, since, until) => {
    expect(timeRangeOf({ since: text, until: text }, now)).toEqual({
      since: new Date(`${since}Z`),
      until: new Date(`${until}Z`),
    });
  });

  it.each(['03/04/2027', '2027-02-30', '3M', '12', '1 2h', '99999999d', 'soon'])('refuses %s', (since) => {
    expect(() => timeRangeOf({ since }, now)).toThrow('is not a time');
  });

  it('refuses a period that ends before it starts, and fixes an age', () => {
    expect(() => timeRangeOf({ since: '1h', until: '2h' })).toThrow('Swap them');
    expect(withFixedTimes({ since: '1d', of: 'a' }, now)).toEqual({
      since: '2027-03-13T12:00:00.000Z',
      of: 'a',
    });
  });
});

describe('labels', () => {
  it('leaves out a template that fails or is empty, and makes one line of the rest', () => {
    const scope = emptyScope({ none: null, long: 'x'.repeat(999) }, 'a\0\nb');
    const templates = { deep: '{{input.a.b}}', none: '{{none}}', text: '{{input}}', long: '{{long}}' };
    expect(fillLabels(templates, scope)).toEqual({ text: 'a b', long: `${'x'.repeat(199)}…` });
  });

  it.each<any>(
    [
      { 'a=b': 'c' },
      { a: '' },
      { a: {} },
      { a: 'x'.repeat(201) },
      ['a=b'],
      'a=b',
      JSON.parse('{"__proto__":"a"}'),
    ].map((each) => [each]),
  )('refuses %j', (given) => expect(() => readLabels(given)).toThrow(/label/));

  test('are read from lines as people type them', () => {
    expect(readLabelLines(' order = 1001\r\n\nlink: http://a/?b=c\norder=1001\n')).toEqual({
      order: '1001',
      link: 'http://a/?b=c',
    });
    expect(readLabelLines(' ')).toEqual({});
    expect(() => readLabelLines('urgent')).toThrow('Write "urgent" as a name and a value');
    expect(() => readLabelLines('a=1\na=2')).toThrow('a was given two');
    expect(() => readLabelLines('a=')).toThrow('The label a takes text');
  });
});

it('takes an empty filter for none', () => {
  expect(isNarrowed({ search: ' ', labels: {}, status: [], nested: true })).toBe(false);
  expect([{ labels: { a: 'b' } }, { version: 1 }, { since: '1h' }].every(isNarrowed)).toBe(true);
});

it('keeps a filter in an address, and refuses one that it cannot read', () => {
  const filter: any = {
    of: 'a',
    search: 'x&y=1',
    labels: { 'a.b': 'c, d' },
    status: ['failed', 'queued'],
    version: 2,
    topLevel: true,
  };
  const { searchParams } = new URL(pathOfRuns({ ...filter, nested: false, step: null }), 'http://forge.test');
  expect(filterOfParams(Object.fromEntries(searchParams))).toEqual(filter);
  for (const params of [
    { staus: 'failed' },
    { status: 'fail' },
    { version: '1.5' },
    { since: 'then' },
    { 'label.': 'a' },
  ])
    expect(() => filterOfParams(params)).toThrow(expect.objectContaining({ code: 'BAD_INPUT' }));
});
