import fc from 'fast-check';
import { closestChunk, goldenCaps, isNearDuplicate, whyCapIsShort } from '../evaluations/golden';
import { LIMITS } from '../limits';
import { chunksOf, fuse, isCited, planTextSearch, searchable } from '.';

const SEEDED = { seed: 7, numRuns: 100 };
const outline = (text: string) => chunksOf([{ text }]).map(({ heading, text }) => `${heading}: ${text}`);

describe('passages', () => {
  it('follow headings of both spellings, and none in a code fence', () => {
    expect(
      outline('Intro\r\n# A\r\none\r\n## B ##\r\n```\r\n# no\r\n```\r\n\r\nC\r\n===\r\ntwo\r\n# Empty'),
    ).toEqual([': Intro', 'A: one', 'A › B: ```\n# no\n```', 'C: two', 'Empty: Empty']);
  });

  it('keep their page, and the heading of the page before', () => {
    expect(
      chunksOf([
        { page: 1, text: '# A\none' },
        { page: 2, text: 'two' },
      ]),
    ).toEqual([
      { heading: 'A', page: 1, text: 'one' },
      { heading: 'A', page: 2, text: 'two' },
    ]);
  });

  it('mark a long struck sentence on both sides of a cut', () => {
    const texts = chunksOf([{ text: `~~${'no longer '.repeat(200)}40~~ 25` }]).map(({ text }) => text);
    expect(texts).toEqual([
      expect.stringMatching(/^~~no [^~]+~~$/),
      expect.stringMatching(/^~~[^~]+40~~ 25$/),
    ]);
  });

  it("stay within the limit and keep each of a table's cells, however long", () => {
    const row = fc.array(fc.integer({ min: 1, max: 900 }), { minLength: 3, maxLength: 3 });
    fc.assert(
      fc.property(fc.array(row, { minLength: 1 }), (rows) => {
        const lines = rows.map((cells) => `| k | ${cells.map((length) => 'x'.repeat(length)).join(' | ')} |`);
        const table = ['Intro', '| K | A | B | C |', '|-|-|-|-|', ...lines].join('\n');
        const texts = chunksOf([{ text: table }]).map(({ text }) => text);
        expect(texts.join('').replace(/[^x]/g, '')).toHaveLength(rows.flat().reduce((a, b) => a + b));
        expect(texts.filter((text) => text.length > LIMITS.passageChars)).toEqual([]);
      }),
      SEEDED,
    );
  });

  it('lose nothing, split no character and stay within the limit', () => {
    const piece = fc
      .tuple(fc.constantFrom('word ', '😀', '。', 'x', '\n\n', 'End. '), fc.nat(700))
      .map(([text, times]) => text.repeat(times));
    fc.assert(
      fc.property(fc.array(piece), (pieces) => {
        const texts = chunksOf([{ text: pieces.join('') }]).map(({ text }) => text);
        expect(texts.join('').replace(/\s/g, '')).toBe(pieces.join('').replace(/\s/g, ''));
        expect(texts.filter((text) => text.length > LIMITS.passageChars || !text.isWellFormed())).toEqual([]);
      }),
      SEEDED,
    );
  });
});

describe('a search', () => {
  it.each([
    ['Zürich', 'Zurich'],
    ['Zu\u0308rich', 'Zürich'],
    ['Łódź, Straße', 'Lodz Strasse'],
    ['Αθήνα', 'Αθηνα'],
    ['שָׁלוֹם', 'שלום'],
    ['환불은 돈을', '환불 돈'],
    ['reim-\nbursement, soft\u00adware', 'reimbursement software'],
    ['全額を返\n金します', '返金'],
    ['4,500² and ~~40~~25', '4,500 25'],
  ])('finds %j by %j', (text, typed) => {
    const words = (of: string) => searchable(of).split(/,?\s+/).filter(Boolean);
    expect(words(text)).toEqual(expect.arrayContaining(words(typed)));
  });

  it('ranks every passage with a rare word, and of common words only those that have several', () => {
    const terms = Object.entries({ day: 9000, "o'clock": 3, refund: 40, order: 5000 }).map(
      ([term, passages]) => ({ term, passages }),
    );
    const { sources, weights } = planTextSearch(terms, 10_000);
    expect(sources.map(({ query }) => query)).toEqual(["'o''clock' | 'refund'", "'order' & 'day'"]);
    expect(weights.map(({ weight }) => Math.round(weight))).toEqual([8, 6, 1, 0]);
  });

  it('always has somewhere to look, and a bounded amount to rank', () => {
    fc.assert(
      fc.property(
        fc.array(fc.integer({ min: 1, max: 100_000 }), { minLength: 1, maxLength: 60 }),
        (counts) => {
          const { sources } = planTextSearch(
            counts.map((passages, at) => ({ term: `t${at}`, passages })),
            100_000,
          );
          expect(sources.some(({ query }) => !query.includes('&'))).toBe(true);
          expect(sources.reduce((sum, { limit }) => sum + limit, 0)).toBeLessThanOrEqual(4500);
        },
      ),
      SEEDED,
    );
  });

  it('keeps the first of either ranking in the first five', () => {
    const middling = [...'abcdefgh'];
    const best = fuse([
      ['row', ...middling],
      ['alike', ...middling],
    ]).slice(0, 5);
    expect(best.map(({ id }) => id)).toEqual(expect.arrayContaining(['row', 'alike']));
  });

  it('puts what both rankings have before what only one has first', () => {
    expect(
      fuse([
        ['a', 'both'],
        ['b', 'both'],
      ]).map(({ id }) => id),
    ).toEqual(['both', 'a', 'b']);
  });
});

it.each([
  ['See [a.md #1].', true],
  ['See [b.md #2, a.md #1].', true],
  ['See [a.md #12].', false],
  ['See [data.md #1].', false],
])('%s cites a.md #1: %s', (reply, cited) => {
  expect(isCited({ document: 'a.md', number: 1 }, reply)).toBe(cited);
});

it.each([
  ['how long does a refund usually take to arrive', true],
  ['How long does a parcel take to leave?', false],
  ['How long does a refund take to arrive in 2024?', false],
])('%s repeats another question: %s', (question, repeats) => {
  expect(isNearDuplicate(question, ['How long does a refund take to arrive?'])).toBe(repeats);
});

it('moves a golden item to the new passage that has its answer', () => {
  const chunks = chunksOf([{ text: '# A\nLeeds has a depot with vans and staff.\n# B\nYork pays 14.' }]);
  expect(
    closestChunk(chunks)('Leeds has a depot with vans and staff. York pays 14.', 'It is 14.')?.heading,
  ).toBe('B');
});

describe("a golden set's cap", () => {
  const model = { price: { input: 1, output: 10 }, maxOutputTokens: null };
  const bytes = { shortest: 400, longest: 1000 };

  it('must hold the estimate and the worst case of one call, rounded up to what is shown', () => {
    const { firstCallUsd, leastCapUsd } = goldenCaps(0.0095, bytes, { writer: model, checker: model });
    expect([firstCallUsd, leastCapUsd]).toEqual([expect.closeTo(0.016, 6), 0.028]);
    expect([whyCapIsShort(0.02, leastCapUsd), whyCapIsShort(0.028, leastCapUsd)]).toEqual([
      expect.stringContaining('at least $0.028'),
      undefined,
    ]);
  });

  it('is lower for a model with short replies, and nothing for a free one', () => {
    const [short, free] = [
      { ...model, maxOutputTokens: 100 },
      { ...model, price: { input: 0, output: 0 } },
    ];
    expect(goldenCaps(0.0095, bytes, { writer: short, checker: short }).leastCapUsd).toBe(0.014);
    expect(goldenCaps(0, bytes, { writer: free, checker: free })).toEqual({
      firstCallUsd: 0,
      leastCapUsd: 0,
    });
  });
});
