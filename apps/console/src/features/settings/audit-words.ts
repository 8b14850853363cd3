import type { ComboboxData } from '@mantine/core';

/** What the filter offers. An action that is missing here is still listed, in words made from its name. */
const ACTIONS: Record<string, string[]> = {
  approval: ['approved', 'rejected', 'voted', 'takenAsDone', 'escalated', 'reassigned', 'expired'],
  definition: [
    'created',
    'updated',
    'drafted',
    'draftDiscarded',
    'publishRequested',
    'published',
    'rolledBack',
    'deleted',
    'trusted',
    'trustRevoked',
    'defaultSet',
    'defaultCleared',
    'handedOver',
  ],
  run: ['cancelled', 'retried', 'signalled', 'handedOver'],
  schedule: ['paused', 'resumed', 'renamed', 'ranNow', 'handedOver'],
  webhook: ['paused', 'resumed', 'renamed', 'rotated', 'signingChanged', 'handedOver'],
  mailbox: ['paused', 'resumed', 'renamed', 'messageRetried', 'handedOver'],
  embed: ['keyRegenerated', 'revoked', 'handedOver'],
  channel: ['tested'],
  issue: ['created', 'assigned', 'unassigned', 'claimed', 'completed'],
  document: ['added', 'replaced', 'deleted'],
  goldenSet: ['started'],
  evaluation: ['started', 'cancelled'],
  replay: ['started', 'cancelled'],
  memory: ['edited', 'cleared'],
  credential: ['connected', 'disconnected'],
  secret: ['created', 'updated', 'deleted'],
  apiKey: ['created', 'revoked', 'handedOver'],
  serviceAccount: ['created', 'roleChanged', 'deleted'],
  member: ['joined', 'roleChanged', 'away', 'back', 'removed'],
  invitation: ['created', 'accepted', 'revoked'],
  user: [
    'signedIn',
    'passwordChanged',
    'passwordReset',
    'renamed',
    'setUp',
    'linked',
    'unlinked',
    'groupsChanged',
    'sessionsEnded',
    'signInLinkMade',
  ],
  workspace: ['created', 'renamed', 'restored', 'mailRulesChanged', 'keyRotated', 'deleted'],
};

/** `member.roleChanged` as "Member role changed". */
export function actionWords(action: string): string {
  const words = action.replace(/\.|(?=[A-Z])/g, ' ').toLowerCase();
  return words.replace(/^api\b|^./, (start) => start.toUpperCase());
}

export const ACTION_CHOICES: ComboboxData<string> = Object.entries(ACTIONS).map(([subject, verbs]) => ({
  group: actionWords(subject),
  items: [
    { value: subject, label: `${actionWords(subject)}: any action` },
    ...verbs.map((verb) => ({ value: `${subject}.${verb}`, label: actionWords(`${subject}.${verb}`) })),
  ],
}));

/** When a day (YYYY-MM-DD) or one after it begins, in this browser's time zone. Undefined for anything else. */
export function startOfDay(day: string | undefined, daysLater: number = 0): string | undefined {
  const date = new Date(`${day}T00:00`);
  date.setDate(date.getDate() + daysLater);
  return date.getFullYear() > 0 && date.getFullYear() < 9999 ? date.toISOString() : undefined;
}
