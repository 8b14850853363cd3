import type { Chunk } from '@forge/domain';
import type { EntityManager } from 'typeorm';
import { Listeners } from '../platform/registry';

/** Called in the transaction that gives a document new passages. */
type PassageHandler = (
  manager: EntityManager,
  document: { collectionId: string; name: string },
  chunks: Chunk[],
) => Promise<void>;

export const passageHandlers = new Listeners<Parameters<PassageHandler>>('handlers of passages');
