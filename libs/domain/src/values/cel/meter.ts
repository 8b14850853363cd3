import { LIMITS } from '../../limits';
import { ExactNumber } from '../exact-number';
import { isJsonObject } from '../json';
import { tooLarge } from '../text';
import { ValueError } from '../value-error';

/** Charges an evaluation for its work, and stops one that has done too much. */
export class Meter {
  private spent = 0;

  get exhausted(): boolean {
    return this.spent > LIMITS.expressionCost;
  }

  charge(operations: number): void {
    this.spent += operations;
    if (this.exhausted) throw new ValueError(`it takes more than ${LIMITS.expressionCost} operations`);
  }

  /** The cost of one pass over a value. */
  chargeFor(value: unknown): void {
    if (typeof value === 'string' || value instanceof Uint8Array) {
      if (value.length > LIMITS.valueBytes) throw tooLarge('a text in it');
      this.charge(value.length / 50);
    } else if (value instanceof ExactNumber) this.charge(value.numeral.length / 5);
    else if (Array.isArray(value)) this.charge(value.length);
    else if (isMap(value)) this.charge(Object.keys(value).length);
  }
}

/** A JSON object, as opposed to a timestamp, a duration or another of CEL's own values. */
export function isMap(value: unknown): value is Record<string, unknown> {
  if (!isJsonObject(value)) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}
