import { readFileSync } from 'node:fs';
import type { Script } from './protocol';
import { Interpreter } from './quickjs';

// The process that runs code steps, one at a time. It ends when its worker does.

const wasm = new WebAssembly.Module(
  readFileSync(require.resolve('@jitl/quickjs-wasmfile-release-sync/wasm')),
);
let next = Interpreter.create(wasm);

async function answer(script: Script): Promise<void> {
  const outcome = (await next).run(script);
  process.send?.(outcome, () => undefined);
  next = Interpreter.create(wasm);
}

process.on('message', (script: Script) => void answer(script));
// A worker that is asked to stop finishes its steps first, and a terminal or a service manager signals us too.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => undefined);
