import { LIMITS } from '../limits';
import { type Price, worstCostOf, worstRates } from './price';

export interface CapRoom {
  capUsd: number;
  spentUsd: number;
  /** The worst case of the calls under way. */
  reservedUsd: number;
  /** How many calls what is left must stretch to. */
  shares: number;
}

export interface PlannedCall {
  price: Price;
  /** At least as many tokens as the prompt has. */
  inputBound: number;
  /** The longest reply that the model can give. */
  mostOutput: number;
}

type Allowance<Cap extends CapRoom> =
  | { kind: 'granted'; outputTokens: number }
  /** It fits what is spent, but not what the calls under way may yet spend. They usually cost far less. */
  | { kind: 'wait' }
  | { kind: 'refused'; cap: Cap };

/** One call sets aside at most a quarter of what is left of a budget, since it is charged all of that if it is stopped. */
export const SHARES_OF_BUDGET = 4;

/** A call that cannot have a reply of this length is not worth making. */
function leastOutputOf({ mostOutput }: Pick<PlannedCall, 'mostOutput'>): number {
  return Math.min(mostOutput, LIMITS.leastOutputTokens);
}

/** What a cap must have left for the call to be made. */
export function leastCostOf(call: PlannedCall): number {
  return worstCostOf(call.price, { input: call.inputBound, output: leastOutputOf(call) }) ?? 0;
}

/**
 * The longest reply that a call may ask for under its caps: its share of what is left, or an ordinary reply if that is
 * more. The calls beside it can make it wait, but never make its reply shorter.
 */
export function allowanceOf<Cap extends CapRoom>(call: PlannedCall, caps: Cap[]): Allowance<Cap> {
  const rates = worstRates(call.price, call.inputBound);
  const tokensFor = (usd: number): number => {
    // Rounded, so that a call which fits exactly is not refused for a floating-point error.
    const leftMicroUsd = Math.round((usd * 1e6 - call.inputBound * rates.input) * 1e4) / 1e4;
    if (leftMicroUsd < 0) return -1;
    return rates.output === 0 ? Infinity : Math.floor(leftMicroUsd / rates.output);
  };
  const leftIn = (cap: CapRoom): number => cap.capUsd - cap.spentUsd;

  const spent = caps.find((cap) => tokensFor(leftIn(cap)) < leastOutputOf(call));
  if (spent) return { kind: 'refused', cap: spent };
  const outputTokens = Math.min(
    call.mostOutput,
    ...caps.map((cap) =>
      Math.max(
        tokensFor(leftIn(cap) / cap.shares),
        Math.min(tokensFor(leftIn(cap)), LIMITS.assumedOutputTokens),
      ),
    ),
  );
  const fits = caps.every((cap) => tokensFor(leftIn(cap) - cap.reservedUsd) >= outputTokens);
  return fits ? { kind: 'granted', outputTokens } : { kind: 'wait' };
}

/** The one of these caps that has held the reply to this length, if any has. */
export function capThatAllows<Cap extends CapRoom>(
  call: PlannedCall,
  outputTokens: number,
  caps: Cap[],
): Cap | undefined {
  if (outputTokens >= call.mostOutput) return undefined;
  return caps.find((cap) => {
    const alone = allowanceOf(call, [cap]);
    return alone.kind === 'granted' && alone.outputTokens === outputTokens;
  });
}
