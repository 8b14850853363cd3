import { HostError } from './host-error';

/** Runs an entry point. A fault in the set-up is told in a line, and anything else with its stack. */
export function runProgram(main: () => Promise<void>): void {
  main().catch((error: unknown) => {
    console.error(error instanceof HostError ? error.message : error);
    process.exit(1);
  });
}
