import { LIMITS } from '@forge/domain';

/** Node fires a timer that is set for longer at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** A result may come twice in one message, as text and as structured content, and escaped. */
export const MAX_MESSAGE_BYTES = 4 * LIMITS.valueBytes;

/** What is kept of a process's standard error, to say why it ended. */
export const STDERR_TAIL_CHARS = 1500;
