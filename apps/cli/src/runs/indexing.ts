import { send } from '../api/client';
import { note } from '../output';
import { styled } from '../terminal/text';
import { IndexingOldRunsDocument } from './finding.generated';

/** For a result that comes from the index of words and errors. */
export async function warnIfIndexing(): Promise<void> {
  if ((await send(IndexingOldRunsDocument, {})).indexingOldRuns)
    note(styled('yellow', 'Runs from before the upgrade are still being indexed, so some may be missing.'));
}
