import type { ApprovalCard, ApprovalKind } from '@forge/domain';
import type { Approval } from './approval-entity';

const WARNING = 'This run was restored from a backup, so this may have been done since that was taken.';

/** The card as a run that was restored from a backup shows it. */
export function withRestoreWarning(kind: ApprovalKind, card: ApprovalCard): ApprovalCard {
  if ((kind !== 'step' && kind !== 'tool') || card.message?.startsWith(WARNING)) return card;
  return { ...card, message: card.message ? `${WARNING}\n\n${card.message}` : WARNING };
}

/** A person gave it, and had been told that the call may have been made already. */
export function wasGivenKnowingly({ kind, card, decidedBy }: Approval): boolean {
  return decidedBy !== null && (kind === 'unknownOutcome' || card.message?.startsWith(WARNING) === true);
}
