import type { Failure } from '@forge/domain';
import type { Approval } from '@forge/services';
import { failureOf } from '../failures';

export function refusalOf(
  { status, comment }: Pick<Approval, 'status' | 'comment'>,
  by: string | null,
): Failure {
  if (status === 'expired') return failureOf('approval_expired', 'Nobody approved it in time.');
  return failureOf('rejected', `Rejected by ${by ?? 'Forge'}${comment ? `: ${comment}` : '.'}`);
}
