import { notifications } from '@mantine/notifications';
import { readError } from '../api/errors';

export function notifyDone(message: string): void {
  notifications.show({ message, color: 'var(--tone-good)', role: 'status' });
}

/** For a failed action that has no form or card to show its error in. */
export function notifyError(error: unknown): void {
  notifications.show({ message: readError(error).message, color: 'red', autoClose: 10_000 });
}

/** For what was done, and needs a second look. It stays until it is dismissed. */
export function notifyWarning(message: string): void {
  notifications.show({ message, color: 'var(--tone-attention)', autoClose: false });
}
