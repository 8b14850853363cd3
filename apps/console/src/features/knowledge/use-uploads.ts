import { formatOfDocument, LIMITS } from '@forge/domain';
import { useState } from 'react';
import { client } from '../../api/client';
import { readError } from '../../api/errors';
import { type PickedFile, toBase64 } from '../../ui/files';
import { formatCount } from '../../ui/format';
import { notifyDone } from '../../ui/notify';
import { AddDocumentDocument } from './knowledge.generated';

export interface Uploads {
  upload: (picked: PickedFile[]) => void;
  /** The files that are still to be sent. */
  left: number;
  /** Why each that was refused was. */
  refusals: string[];
}

async function send(collection: string, { path, file }: PickedFile): Promise<string | undefined> {
  if (file.size > LIMITS.documentBytes)
    throw new Error(`${path} is larger than the limit of ${LIMITS.documentBytes / 2 ** 20} MB.`);
  // Named within its folder, as the command line names it.
  const variables = { collection, name: path.replace(/^[^/]*\//, ''), content: await toBase64(file) };
  return (await client.mutate({ mutation: AddDocumentDocument, variables })).data?.addDocument.effect;
}

/** Of a folder, only its documents. */
function isWanted({ path }: PickedFile): boolean {
  return (
    !path.includes('/') || (formatOfDocument(path) !== undefined && !/\/(\.|~\$|node_modules\/)/.test(path))
  );
}

/** One file at a time, and each fails alone. */
export function useUploads(collection: string): Uploads {
  const [left, setLeft] = useState(0);
  const [refusals, setRefusals] = useState<string[]>([]);

  async function upload(picked: PickedFile[]): Promise<void> {
    const files = picked.filter(isWanted);
    let unchanged = 0;
    setRefusals([]);
    setLeft((count) => count + files.length);
    for (const file of files) {
      try {
        if ((await send(collection, file)) === 'unchanged') unchanged++;
      } catch (error) {
        const { message } = readError(error);
        setRefusals((earlier) => [
          ...earlier,
          message.includes(file.file.name) ? message : `${file.path}: ${message}`,
        ]);
      }
      setLeft((count) => count - 1);
    }
    if (unchanged > 0) notifyDone(`Skipped ${formatCount(unchanged, 'unchanged file')}.`);
    if (files.length < picked.length)
      notifyDone(`Passed over ${formatCount(picked.length - files.length, 'file')} of other kinds.`);
  }

  return { upload: (picked) => void upload(picked), left, refusals };
}
