import type { Path } from '../../definitions/parts';
import { asciiName } from '../../editing/names';
import { isJsonObject, type Json, stringOf } from '../../values/json';
import { isScopeName } from '../../values/scope';
import type { Variable } from '../../values/variables';
import { warn, type WitsyContext } from './context';

/** `{{name}}`, `{{name:description}}`, `{{name::default}}` or `{{name:description:default}}` */
const PLACEHOLDER = /\{\{([^:{}"\n]+)(?::([^:{}]*)(?::([^}]{0,10000}))?)?\}\}/g;
const NEVER_FILLED = ['facts', 'run-output'];
const PARAMETER_TYPES = new Map<Json | undefined, Variable['type']>([
  ['number', 'number'],
  ['integer', 'number'],
  ['boolean', 'boolean'],
  ['array', 'json'],
  ['object', 'json'],
]);

export function stepIdOf(number: number): string {
  return `step${number}`;
}

function literal(text: string): string {
  return text.replace(/\{\{/g, '\\{{');
}

/** Witsy declares a variable where a prompt first mentions it. This gathers them as it rewrites the prompts. */
export class Variables {
  readonly declared = new Map<string, Variable>();
  private readonly names = new Map<string, string>();

  constructor(
    private readonly context: WitsyContext,
    private readonly stepCount: number,
  ) {}

  prompt(text: string, path: Path): string {
    let [written, end] = ['', 0];
    for (const match of text.matchAll(PLACEHOLDER)) {
      const filled = this.placeholder(match, path);
      if (filled === undefined) continue;
      written += this.before(text.slice(end, match.index), path) + `{{${filled}}}`;
      end = match.index + match[0].length;
    }
    return written + literal(text.slice(end));
  }

  /** An agent's arguments as a co-agent. */
  parameter(parameter: Json, path: Path): void {
    if (!isJsonObject(parameter) || stringOf(parameter.name) === '') return;
    const type = PARAMETER_TYPES.get(parameter.type);
    const optional = parameter.required === false ? { default: type ? null : '' } : {};
    const name = this.declare(stringOf(parameter.name).trim(), {}, path);
    const description = stringOf(parameter.description);
    this.declared.set(name, {
      ...(description && { description }),
      ...(type && { type }),
      ...optional,
      ...this.declared.get(name),
    });
  }

  /** A backslash would escape the placeholder that follows it, so it goes in as a value. */
  private before(text: string, path: Path): string {
    const tail = /(?<![\\{])[\\{]*$/.exec(text)?.[0] ?? '';
    const backslash = (): string =>
      `{{${this.declare('backslash', { description: 'A backslash in a prompt', default: '\\' }, path)}}}`;
    return literal(text.slice(0, text.length - tail.length)) + tail.replace(/\\/g, backslash);
  }

  private placeholder([whole, ...parts]: RegExpMatchArray, path: Path): string | undefined {
    const [name = '', description, fallback] = parts.map((part: string | undefined) => part?.trim());
    const output = /^output\.(\d+)$/.exec(name)?.[1];
    if (output !== undefined && Number(output) >= 1 && Number(output) <= this.stepCount)
      return `steps.${stepIdOf(Number(output))}`;
    if (output !== undefined || NEVER_FILLED.includes(name)) {
      warn(this.context, path, `${whole} stands for nothing, so it is kept as plain text`);
      return undefined;
    }
    if (name === '') return undefined;
    return this.declare(
      name,
      { ...(description && { description }), ...(fallback !== undefined && { default: fallback }) },
      path,
    );
  }

  private declare(written: string, variable: Variable, path: Path): string {
    const known = this.names.get(written);
    if (known) return known;
    const legal = /^[A-Za-z0-9][\w-]{0,55}$/.test(written) ? written : asciiName(written, '_') || 'value';
    let name = legal;
    for (let count = 1; isScopeName(name) || this.declared.has(name); count++) name = `${legal}_${count}`;
    if (name !== written) warn(this.context, path, `the variable "${written}" is called "${name}" here`);
    this.names.set(written, name);
    this.declared.set(name, name === written ? variable : { description: written, ...variable });
    return name;
  }
}
