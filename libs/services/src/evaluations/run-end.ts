import type { RunEndHandler } from '../journal/handlers';

export const wakeEvaluation: RunEndHandler = async (tx, { id, parentId, rehearsal }) => {
  if (rehearsal?.evaluationId && !parentId)
    await tx.post({ kind: 'evaluate', runId: rehearsal.evaluationId, key: id });
};
