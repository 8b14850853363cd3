import type { RunEndHandler } from '../journal/handlers';

/** A replayed run is compared once its clean-up has ended too. */
export const wakeReplay: RunEndHandler = async (tx, { parentId, trigger, rehearsal }) => {
  if (rehearsal?.replay && (!parentId || trigger === 'cleanup'))
    await tx.post({ kind: 'replay', runId: rehearsal.replay.id, key: tx.tree.rootId });
};
