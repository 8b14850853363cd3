import { messageOf } from '../errors';
import { LIMITS } from '../limits';
import { Evaluation } from './cel/evaluation';
import { parseExpression } from './cel/syntax';
import { describeType, type Json } from './json';
import { structureReader } from './json-text';
import type { ExpressionScope, Scope } from './scope';
import { fillValue, hasPlaceholder } from './template';
import { checkValue, cutText, toText } from './text';
import { ValueError } from './value-error';

/** Any failure is the expression's, such as the RangeError of an unknown time zone. */
function explained<T>(expression: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw new ValueError(`Cannot evaluate ${cutText(expression, 200)}: ${cutText(messageOf(error), 500)}`);
  }
}

/** The value of a CEL expression. */
export function evaluate(expression: string, scope: Scope): Json {
  return explained(expression, () => {
    const value = new Evaluation(scope).result(parseExpression(expression));
    checkValue(value, 'its result');
    return value;
  });
}

/** Whether a CEL condition is true. One that gives anything but true or false is an error. */
export function holds(expression: string, scope: ExpressionScope): boolean {
  return explained(expression, () => new Evaluation(scope).truth(parseExpression(expression)));
}

/** The items of a step's `each`: a list, a placeholder that holds one, or an expression that gives one. */
export function listOf(each: string | Json[], scope: Scope): Json[] {
  const value = Array.isArray(each) || hasPlaceholder(each) ? fillValue(each, scope) : evaluate(each, scope);
  const list = value === '' ? [] : structureReader()(value);
  if (!Array.isArray(list)) {
    throw new ValueError(`"each" needs a list, but ${toText(each)} gives ${describeType(list)}`);
  }
  if (list.length > LIMITS.fanOutItems) {
    throw new ValueError(`"each" has ${list.length} items, over the limit of ${LIMITS.fanOutItems}`);
  }
  return list;
}
