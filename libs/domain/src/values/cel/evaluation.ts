import { type ASTNode, Optional } from '@marcbachmann/cel-js';
import { ExactNumber, isLossyNumber, isNumber } from '../exact-number';
import { childOf, describeType, type Json } from '../json';
import { structureReader } from '../json-text';
import { type ExpressionScope, configIn, isScopeName } from '../scope';
import { missingKey } from '../template';
import { ValueError } from '../value-error';
import { applyFunction, applyStandard, helpers, textHelpers } from './functions';
import { sortByKeys } from './lists';
import { isMap, Meter } from './meter';
import { asOutput, negated, toNumber } from './numbers';
import { applyOperator, emptyIfAbsent } from './operators';
import { toJson } from './results';
import { calleeOf, type Macro, macroOf, type NodeOf, sourceOf, TYPE_NAMES } from './syntax';
import { Match } from './text';

/** The variables of the enclosing macros, innermost first. */
interface Locals {
  name: string;
  value: unknown;
  outer: Locals | undefined;
}

const OUTPUTS = ['output', 'previous', 'lastRun', 'expected'];
const OF_OPTIONALS = ['orValue', 'or', 'hasValue', 'value'];

function literalOf(node: NodeOf<'value'>): unknown {
  const isLong = typeof node.args === 'number' && node.end - node.start > 15 && isLossyNumber(sourceOf(node));
  return isLong ? new ExactNumber(sourceOf(node)) : (node.args?.valueOf() ?? null);
}

/**
 * One evaluation of a parsed expression. The library parses, and supplies the standard functions. The walk is
 * here because its own cannot be metered, keeps integers apart from JSON's numbers, and types a list by its
 * first item. `undefined` stands for what is not there yet, such as a step that has not run.
 */
export class Evaluation {
  private readonly meter = new Meter();
  private readonly structureOf = structureReader();
  private readonly startedAt = Date.now();

  constructor(private readonly scope: ExpressionScope) {}

  result(node: ASTNode): Json {
    return toJson(this.value(node), this.meter);
  }

  truth(node: ASTNode, locals?: Locals): boolean {
    const value = this.value(node, locals);
    if (typeof value === 'boolean') return value;
    throw new ValueError(`${sourceOf(node)} gives ${describeType(value)}, where true or false is needed`);
  }

  private value(node: ASTNode, locals?: Locals): unknown {
    const value = this.valueOrMatch(node, locals);
    return value instanceof Match ? value.text : value;
  }

  private valueOrMatch(node: ASTNode, locals?: Locals): unknown {
    this.meter.charge(1);
    const value = this.compute(node, locals);
    return typeof value === 'number' || typeof value === 'bigint' ? toNumber(value) : value;
  }

  /** Declares no named closure: the build labels each one as it is made, which costs ten times the walk. */
  private compute(node: ASTNode, locals: Locals | undefined): unknown {
    switch (node.op) {
      case 'value':
        return literalOf(node);
      case 'id':
        return this.variable(node.args, locals);
      case '.':
      case '.?':
      case '[]':
      case '[?]':
        return this.field(node, locals, node.op.includes('?'));
      case 'list':
        return node.args.map((item) => this.value(item, locals));
      case 'map':
        return Object.fromEntries(
          node.args.map(([key, value]) => [this.key(this.value(key, locals)), this.value(value, locals)]),
        );
      case '?:':
        return this.value(this.truth(node.args[0], locals) ? node.args[1] : node.args[2], locals);
      case '!_':
        return !this.truth(node.args, locals);
      case '-_':
        return this.negative(this.value(node.args, locals));
      case '||':
      case '&&':
        return this.decide(node.args, node.op === '||', (side) => this.truth(side, locals));
      case 'call':
      case 'rcall':
        return this.call(node, locals);
      case 'in':
        return applyOperator(
          'in',
          this.value(node.args[0], locals),
          this.structureOf(this.value(node.args[1], locals)),
          this.meter,
        );
      default:
        return applyOperator(
          node.op,
          this.value(node.args[0], locals),
          this.value(node.args[1], locals),
          this.meter,
        );
    }
  }

  private negative(value: unknown): unknown {
    return value instanceof ExactNumber
      ? negated(value)
      : applyStandard('-a0', [emptyIfAbsent(value)], this.meter);
  }

  private variable(name: string, locals: Locals | undefined): unknown {
    for (let local = locals; local; local = local.outer) if (local.name === name) return local.value;
    if (isScopeName(name) || ((name === 'expected' || name === 'headers') && name in this.scope))
      return OUTPUTS.includes(name) ? asOutput(this.scope[name]) : this.scope[name];
    if (name === 'config' && configIn(this.scope) !== undefined) return configIn(this.scope);
    if (TYPE_NAMES.includes(name)) return applyStandard(name === 'int' ? 'double' : name, [], this.meter);
    throw new ValueError(`"${name}" is not a known name`);
  }

  private key(value: unknown): string {
    if (value instanceof Object && !isNumber(value))
      throw new ValueError(`${describeType(value)} cannot be a key`);
    return String(value);
  }

  private field(
    node: NodeOf<'.' | '.?' | '[]' | '[?]'>,
    locals: Locals | undefined,
    optional: boolean,
  ): unknown {
    const [from, selector] = node.args;
    const key = typeof selector === 'string' ? selector : this.key(this.value(selector, locals));
    const source = this.value(from, locals);
    const holder: unknown = this.structureOf(source instanceof Optional ? source.orValue(undefined) : source);
    const child = childOf(holder, key);
    const isOutput =
      holder === this.scope.steps || (key === 'output' && childOf(holder, 'item') !== undefined);
    const value = isOutput ? asOutput(child) : child;
    if (optional || source instanceof Optional)
      return value === undefined ? Optional.none() : Optional.of(value);
    if (value !== undefined) return value;
    if ([undefined, this.scope.steps, this.scope.run, this.scope.approvals].some((each) => each === holder))
      return undefined;
    this.meter.chargeFor(holder);
    throw new ValueError(missingKey(sourceOf(from), holder, key));
  }

  /** Looks for `decisive` among the tests. As CEL specifies, finding it outweighs an error in another. */
  private decide<T>(items: readonly T[], decisive: boolean, test: (item: T) => boolean): boolean {
    let failure: ValueError | undefined;
    for (const item of items) {
      try {
        if (test(item) === decisive) return decisive;
      } catch (error) {
        if (!(error instanceof ValueError)) throw error;
        this.meter.charge(50);
        failure ??= error;
      }
    }
    if (failure) throw failure;
    return !decisive;
  }

  private call(node: NodeOf<'call' | 'rcall'>, locals: Locals | undefined): unknown {
    const macro = macroOf(node);
    if (macro) return this.macro(macro, locals);
    const [name, operands] = calleeOf(node);
    const [first] = operands;
    if (name === 'has' && (first?.op === '.' || first?.op === '[]')) {
      return (this.field(first, locals, true) as Optional).hasValue();
    }
    if (name === 'now' && !first) return this.scope.now ?? new Date(this.startedAt);
    const args = operands.map((operand, index) => {
      const value = emptyIfAbsent(this.valueOrMatch(operand, locals));
      if (!(value instanceof Match)) return value;
      const wantsOptional = name === 'or' || (index === 0 && OF_OPTIONALS.includes(name));
      if (!wantsOptional) return value.text;
      return value.text === null ? Optional.none() : Optional.of(value.text);
    });
    if (name === 'dyn') return args[0];
    if (name === 'size' && Array.isArray(args[0])) return args[0].length;
    const names = args.map((_arg, index) => `a${index}`);
    const form =
      node.op === 'call' ? `${name}(${names.join(', ')})` : `a0.${name}(${names.slice(1).join(', ')})`;
    const helper = helpers.get(name) ?? textHelpers.get(name);
    if (helpers.has(name)) args[0] = this.structureOf(args[0]);
    const result = helper ? helper(args, this.meter) : applyFunction(name, form, args, this.meter);
    this.meter.chargeFor(result);
    return result;
  }

  private macro({ name, variable, source, bodies }: Macro, outer: Locals | undefined): unknown {
    const [body, transform] = bodies;
    const bind = (value: unknown): Locals => ({ name: variable, value, outer });
    if (name === 'bind') return this.value(body, bind(this.valueOrMatch(source, outer)));

    const value = this.value(source, outer);
    const range = value === undefined ? [] : this.structureOf(value);
    const items: unknown = isMap(range) ? Object.keys(range) : range;
    if (!Array.isArray(items))
      throw new ValueError(`${sourceOf(source)} is ${describeType(range)}, not a list`);
    if (items !== range) this.meter.chargeFor(items);
    const passes = (item: unknown): boolean => this.truth(body, bind(item));
    if (name === 'all' || name === 'exists') return this.decide(items, name === 'exists', passes);
    if (name === 'exists_one') return items.filter(passes).length === 1;
    if (name === 'sortBy') {
      const keys = items.map((item) => this.value(body, bind(item)));
      return sortByKeys(items, keys, this.meter);
    }
    if (name === 'filter') return items.filter(passes);
    return (transform ? items.filter(passes) : items).map((item) =>
      this.value(transform ?? body, bind(item)),
    );
  }
}
