import { randomUUID } from 'node:crypto';
import { createContext, Script as HostScript } from 'node:vm';
import { formatLimit, isLossyNumber, LIMITS, markNumerals } from '@forge/domain';
import loadModule from '@jitl/quickjs-wasmfile-release-sync/emscripten-module';
import { QuickJSFFI } from '@jitl/quickjs-wasmfile-release-sync/ffi';
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
  type QuickJSHandle,
  type QuickJSSyncVariant,
} from 'quickjs-emscripten-core';
import { PRELUDE } from './prelude';
import type { Ending, Outcome, Script } from './protocol';

/** The package's own uses `import()`, which jest cannot run. */
const variant: QuickJSSyncVariant = {
  type: 'sync',
  importFFI: () => Promise.resolve(QuickJSFFI),
  importModuleLoader: () => Promise.resolve(loadModule),
};

const PAGE_BYTES = 65_536;
/** What the module asks for at the start. */
const FIRST_PAGES = 256;
const STACK_BYTES = 256 * 1024;
/** The name of the step's code in a stack trace. */
const FILE = 'step';

const failed = (message: string): Ending => ({ kind: 'failed', message });
const OUT_OF_MEMORY = failed(
  `It needed more memory than the limit of ${formatLimit(LIMITS.codeMemoryBytes)}.`,
);

/** Stops `work` even inside one long operation, where QuickJS never looks up. */
const TIMED = new HostScript('work()');
const timedContext = createContext();

let spare: WebAssembly.Memory | undefined;

/** Wiping one is far cheaper than a new one, each of which brings on a full garbage collection. */
function blankMemory(): WebAssembly.Memory {
  const memory = spare;
  spare = undefined;
  if (memory?.buffer.byteLength !== FIRST_PAGES * PAGE_BYTES)
    return new WebAssembly.Memory({ initial: FIRST_PAGES, maximum: LIMITS.codeMemoryBytes / PAGE_BYTES });
  new Uint8Array(memory.buffer).fill(0);
  return memory;
}

function needsEveryDigit(numeral: string): boolean {
  return isLossyNumber(numeral) || (/^-?\d+$/.test(numeral) && !Number.isSafeInteger(Number(numeral)));
}

/** QuickJS knows no locale or time zone, and would quietly ignore them. */
function inLocale(request: string): string {
  const [type, method, own, args] = JSON.parse(request) as [string, string, string, unknown[]];
  const receiver = type === 'String' ? own : type === 'Date' ? new Date(Number(own)) : Number(own);
  const apply = (receiver as unknown as Record<string, (...args: unknown[]) => unknown>)[method];
  if (!/^(localeCompare|toLocale\w*String)$/.test(method) || !apply) throw new TypeError('not a function');
  return JSON.stringify(
    apply.apply(
      receiver,
      args.map((arg) => arg ?? undefined),
    ),
  );
}

function processorMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** Runs one script. It starts from a blank WebAssembly memory, so nothing is freed, and nothing is left for the next. */
export class Interpreter {
  private readonly mark = `${randomUUID()}:`;
  private readonly start: QuickJSHandle;
  private log = '';

  private constructor(
    private readonly context: QuickJSContext,
    private readonly memory: WebAssembly.Memory,
  ) {
    const given = (work: (text: string) => string): QuickJSHandle =>
      context.newFunction('host', (text) => context.newString(work(context.getString(text))));
    const host = [
      context.newString(this.mark),
      given((line) => (this.write(JSON.parse(line) as string) ? 'has room' : '')),
      given((text) => markNumerals(text, this.mark, needsEveryDigit)),
      given(inLocale),
    ];
    const prelude = context.evalCode(PRELUDE, 'prelude').unwrap();
    this.start = context.callFunction(prelude, context.undefined, host).unwrap();
  }

  static async create(wasmModule: WebAssembly.Module): Promise<Interpreter> {
    const wasmMemory = blankMemory();
    const quickJs = await newQuickJSWASMModuleFromVariant(newVariant(variant, { wasmModule, wasmMemory }));
    const runtime = quickJs.newRuntime();
    runtime.setMaxStackSize(STACK_BYTES);
    return new Interpreter(runtime.newContext(), wasmMemory);
  }

  run(script: Script): Outcome {
    const ending = this.runInTime(script);
    spare = this.memory;
    return { ...ending, log: this.log.trimEnd() };
  }

  private runInTime(script: Script): Ending {
    const deadline = processorMs() + script.processorMs;
    let interrupted = false;
    this.context.runtime.setInterruptHandler(() => (interrupted ||= processorMs() > deadline));
    try {
      timedContext.work = (): Ending => this.evaluate(script);
      const ending = TIMED.runInContext(timedContext, { timeout: script.clockMs }) as Ending;
      return interrupted ? { kind: 'outOfTime', by: 'processor' } : ending;
    } catch (error) {
      const { code, name } = error as NodeJS.ErrnoException;
      if (code === 'ERR_SCRIPT_EXECUTION_TIMEOUT')
        return { kind: 'outOfTime', by: processorMs() > deadline ? 'processor' : 'clock' };
      if (name === 'RangeError') return failed('It is nested too deeply.');
      if (name === 'RuntimeError') return OUT_OF_MEMORY;
      throw error;
    }
  }

  private evaluate({ code, names }: Script): Ending {
    const { context } = this;
    const body = context.evalCode(`(function () { 'use strict'; ${code}\n})`, FILE, { type: 'global' });
    if (body.error) {
      const { name, message, stack } = context.dump(body.error) as Error;
      return this.thrown(`${name}: ${message}`, stack);
    }
    const marked = markNumerals(names, this.mark, needsEveryDigit);
    const hasMarks = marked.length > names.length ? context.true : context.false;
    const args = [body.value, context.newString(marked), hasMarks];
    const result = context.callFunction(this.start, context.undefined, args);
    if (result.error) {
      // With no memory left, QuickJS cannot make an error, nor the prelude describe one.
      const said = context.typeof(result.error) === 'string' && context.getString(result.error);
      return said ? this.thrown(...(JSON.parse(said) as [string, string])) : OUT_OF_MEMORY;
    }
    if (context.getNumber(context.getProp(result.value, 'length')) > 2 * LIMITS.valueBytes)
      return failed(`What it returned is larger than the limit of ${formatLimit(LIMITS.valueBytes)}.`);
    const value = context.getString(result.value);
    return value ? { kind: 'returned', value } : OUT_OF_MEMORY;
  }

  private thrown(text: string, stack: string = ''): Ending {
    if (text === 'InternalError: out of memory') return OUT_OF_MEMORY;
    const line = new RegExp(`[( ]${FILE}:(\\d+)`).exec(stack)?.[1];
    const message = text.replace(/^Error: /, '');
    return failed(line ? `Line ${line}: ${message}` : message);
  }

  /** False once the log is full. */
  private write(line: string): boolean {
    const room = LIMITS.codeLogChars - this.log.length;
    this.log += line.length < room ? `${line}\n` : `${line.slice(0, room)}\n[… the rest of the log is cut …]`;
    return line.length < room;
  }
}
