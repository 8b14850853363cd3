import { BulkOperation } from '../bulk/entities';
import { findRows } from '../platform/rows';
import type { Survey } from './departure';

/** Nobody inherits one, as what it does was confirmed in person. It stops by itself at its next run. */
export const bulkOperations: Survey = async ({ ctx, leaver: { workspaceId, userId } }) => {
  const running = await findRows(ctx.db.manager, BulkOperation, {
    workspaceId,
    actorId: userId,
    status: 'running',
  });
  return running.map(({ id, action }) => ({
    kind: 'bulkOperation',
    id,
    name: `A bulk ${action}`,
    count: 1,
    heir: null,
    note: 'It stops. A new one finds the runs that it has not reached.',
  }));
};
