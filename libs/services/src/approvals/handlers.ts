import type { EntityManager } from 'typeorm';
import type { Approval } from '../journal/approval-entity';
import type { AfterCommit, Context } from '../platform/platform';
import { Registry } from '../platform/registry';

/** Does what a person has approved, as that person, in the transaction of their decision. To throw refuses the decision. */
export type ApprovedHandler = (
  ctx: Context,
  manager: EntityManager,
  approval: Approval,
) => Promise<AfterCommit[]>;

export const approvedHandlers = new Registry<ApprovedHandler[]>('handlers of what is approved');
