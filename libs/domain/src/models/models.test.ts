import fc from 'fast-check';
import type { ProviderDefinition } from '../definitions';
import { LIMITS } from '../limits';
import { allowanceOf, costOf, describeModel, makerAt, worstCostOf } from '.';

const seeded = { seed: 13, numRuns: 500 };
const at = (url: string, api: ProviderDefinition['api'] = 'chat'): ProviderDefinition => ({
  kind: 'provider',
  name: 'eu',
  api,
  url,
});

describe('a cost', () => {
  const { price } = describeModel({ provider: 'anthropic', id: 'claude-sonnet-4-5' });

  it.each([
    ['a short prompt at the base rate', { input: 100_000, output: 1000 }, 0.3 + 0.015],
    ['a prompt of just the length of a tier at the base rate', { input: 200_000, output: 0 }, 0.6],
    ['all of a long prompt and its reply at the dearer tier', { input: 300_000, output: 1000 }, 1.8 + 0.0225],
    [
      'the cache apart',
      { input: 100_000, cachedInput: 80_000, cacheWrite: 10_000, output: 0 },
      0.03 + 0.024 + 0.0375,
    ],
    ['cached input towards the tier', { input: 300_000, cachedInput: 300_000, output: 0 }, 0.18],
  ])('counts %s', (_what, usage, usd) => {
    expect(costOf(price, usage)).toBeCloseTo(usd, 10);
  });

  it('is never above the worst case', () => {
    const rate = fc.integer({ min: 0, max: 50 });
    const rates = {
      input: rate,
      output: rate,
      cachedInput: fc.option(rate, { nil: undefined }),
      cacheWrite: fc.option(rate, { nil: undefined }),
    };
    const prices = fc.record({
      ...rates,
      tiers: fc.array(fc.record({ ...rates, above: fc.integer({ min: 1, max: 3000 }) }), { maxLength: 3 }),
    });
    fc.assert(
      fc.property(
        prices,
        fc.array(fc.nat(1000), { minLength: 5, maxLength: 5 }),
        (each, [fresh, cachedInput, cacheWrite, output, slack]) => {
          const input = fresh! + cachedInput! + cacheWrite!;
          const worst = worstCostOf(each, { input: input + slack!, output: output! + slack! });
          expect(costOf(each, { input, output: output!, cachedInput, cacheWrite })).toBeLessThanOrEqual(
            worst!,
          );
        },
      ),
      seeded,
    );
  });
});

describe('describeModel', () => {
  it('fills in a known model, unless its definition says otherwise', () => {
    expect(describeModel({ provider: 'openai', id: 'gpt-4o-mini' })).toMatchObject({
      price: { input: 0.15, output: 0.6 },
      contextWindow: 128_000,
      toolCalling: true,
    });
    const own = { price: { input: 0, output: 0 }, contextWindow: 10, toolCalling: false };
    expect(describeModel({ provider: 'openai', id: 'gpt-4o-mini', ...own })).toMatchObject(own);
  });

  it.each([
    ['gateway', 'gpt-4o-mini'],
    ['openai', 'unheard-of'],
  ] as const)('guesses nothing for %s %s', (provider, id) => {
    expect(describeModel({ provider, id })).toMatchObject({ price: null, contextWindow: null });
  });
});

describe('the list of prices', () => {
  const model = { provider: 'eu', id: 'gpt-5.4' };

  it("holds at a maker's own address only", () => {
    expect(describeModel(model, at('https://eu.api.openai.com/v1')).price).toMatchObject({
      input: 2.5,
      cachedInput: 0.25,
    });
    expect(describeModel(model, at('https://api.openai.com.example/v1'))).toMatchObject({
      price: null,
      contextWindow: null,
    });
    expect(makerAt('https://api.anthropic.com')).toBe('anthropic');
  });

  it("gives way to the definition's, to which Anthropic's API adds its price for writing to the cache", () => {
    const price = { input: 4, output: 20 };
    expect(describeModel({ ...model, price }, at('https://api.openai.com/v1')).price).toEqual(price);
    expect(describeModel({ ...model, price }, at('https://proxy.example', 'anthropic')).price).toEqual({
      ...price,
      cacheWrite: 5,
    });
  });
});

describe('under a cap, a call', () => {
  const call = { price: { input: 2, output: 10 }, inputBound: 1000, mostOutput: 64_000 };
  const cap = (capUsd: number, more = {}) => ({ capUsd, spentUsd: 0, reservedUsd: 0, shares: 8, ...more });

  it.each([
    ['all that the model gives, if the cap is roomy', cap(50), 64_000],
    ['its share', cap(1), 12_300],
    ['an ordinary reply, where its share is less', cap(0.1), LIMITS.assumedOutputTokens],
    ['what is left, where that is less still', cap(1, { spentUsd: 0.978 }), 2000],
  ])('asks for %s', (_what, given, outputTokens) => {
    expect(allowanceOf(call, [cap(1000), given])).toEqual({ kind: 'granted', outputTokens });
  });

  it('waits for the calls beside it, and is refused only by what is spent', () => {
    expect(allowanceOf(call, [cap(1, { reservedUsd: 0.9 })]).kind).toBe('wait');
    expect(allowanceOf(call, [cap(1, { spentUsd: 0.99 })]).kind).toBe('refused');
  });

  it('never reserves more than is free, and never waits with nothing under way', () => {
    const usd = fc.nat(100_000).map((count) => count / 10_000);
    fc.assert(
      fc.property(
        usd,
        usd,
        fc.oneof(fc.constant(0), usd),
        fc.integer({ min: 1, max: 64_000 }),
        (capUsd, spentUsd, reservedUsd, mostOutput) => {
          const allowance = allowanceOf({ ...call, mostOutput }, [cap(capUsd, { spentUsd, reservedUsd })]);
          if (allowance.kind === 'wait') expect(reservedUsd).toBeGreaterThan(0);
          if (allowance.kind !== 'granted') return;
          const worst = worstCostOf(call.price, { input: call.inputBound, output: allowance.outputTokens })!;
          expect(spentUsd + reservedUsd + worst).toBeLessThanOrEqual(capUsd + 1e-9);
        },
      ),
      seeded,
    );
  });
});
