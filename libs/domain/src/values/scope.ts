import type { Json, JsonObject } from './json';

/** What templates and expressions can read. */
export interface Names {
  vars: JsonObject;
  input: Json;
  /** The latest output of each step that has run. */
  steps: Record<string, Json>;
  previous: Json | undefined;
  lastRun: Json | undefined;
  memory: string;
  item: Json | undefined;
  error: string;
  run: JsonObject;
  /** `{url}` for each event that a step waits for. */
  events: JsonObject;
  /** The latest `{by, comment, values}` of each step that was approved. */
  approvals: JsonObject;
  output?: Json;
  visits: number;
}

export interface Scope extends Names {
  /** The configs that the definition reads, by name. Without any, `config` is the name of a variable like any other. */
  config?: JsonObject;
  /** What `now()` gives. Default: when the evaluation began. */
  now?: Date;
}

/** With the names that only a scorer or a webhook's filter can read. */
export type ExpressionScope = Scope & { expected?: Json; headers?: JsonObject };

export const SCOPE_NAMES = Object.keys({
  vars: true,
  input: true,
  steps: true,
  previous: true,
  lastRun: true,
  memory: true,
  item: true,
  error: true,
  run: true,
  events: true,
  approvals: true,
  output: true,
  visits: true,
} satisfies Record<keyof Names, true>) as (keyof Names)[];

export const RUN_FIELDS = ['id', 'url', 'startedAt', 'scheduledAt', 'files'];

export function isScopeName(name: string): name is keyof Names {
  return (SCOPE_NAMES as string[]).includes(name);
}

/** What the name `config` stands for. */
export function configIn({ config, vars }: Scope): Json | undefined {
  return config ?? vars.config;
}

/** A name that a template or expression reads, and the first key under it where that is written out. */
export interface Read {
  name: string;
  key: string | undefined;
  /** It asks only whether the key is there, as `has(steps.a)` does. */
  isProbe?: true;
}

/** What a template can read before any step has run. */
export function emptyScope(vars: JsonObject, input: Json, run: JsonObject = {}): Scope {
  const unset = { previous: undefined, lastRun: undefined, item: undefined };
  return {
    ...unset,
    vars,
    input,
    run,
    steps: {},
    events: {},
    approvals: {},
    memory: '',
    error: '',
    visits: 0,
  };
}
