import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { startTestServices } from './services';

/** Runs a TypeScript program with the set-up that end-to-end tests get, so that it can call `startStack`. */
async function main(): Promise<void> {
  const stop = await startTestServices();
  const program = spawn(process.execPath, ['--import=tsx', ...process.argv.slice(2)], { stdio: 'inherit' });
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => program.kill(signal));
  await once(program, 'exit').finally(stop);
  process.exitCode = program.exitCode ?? 1;
}

void main();
