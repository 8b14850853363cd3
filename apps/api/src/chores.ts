import { KEY_BEAT_MS, keepSlackSockets, markKeyInUse, repeatChore, sendDueMail } from '@forge/services';
import type { ApiProcess } from './process';

const MAIL_LOOK_MS = 15_000;

/** What an API does by itself, once the database is migrated and until it is asked to stop. */
export function startChores({ platform, draining }: ApiProcess): void {
  keepSlackSockets(platform, draining);
  repeatChore(platform, draining, {
    name: 'record which secret key is in use',
    everyMs: KEY_BEAT_MS,
    run: () => markKeyInUse(platform, 'An API'),
  });
  if (!platform.settings.mail) return;
  repeatChore(platform, draining, {
    name: 'send the mail that is due',
    everyMs: MAIL_LOOK_MS,
    run: () => sendDueMail(platform),
  });
}
