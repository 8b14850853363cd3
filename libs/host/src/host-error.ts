/** A fault in how Forge is set up on this machine. Its message says what to do, so it is shown without a stack. */
export class HostError extends Error {
  override readonly name = 'HostError';
}

/** Whether Node reported one of these system errors, such as `ENOENT`. */
export function hasCode(error: unknown, ...codes: string[]): boolean {
  return typeof error === 'object' && error !== null && 'code' in error && codes.includes(String(error.code));
}
