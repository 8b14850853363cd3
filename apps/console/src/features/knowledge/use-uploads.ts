import { formatOfDocument, LIMITS } from '@forge/domain';
import { useState } from 'react';
import { client } from '../../api/client';
import { readError } from '../../api/errors';
import { type PickedFile, toBase64 } from '../../ui/files';
import { formatCount } from '../../ui/format';
import { notifyDone } from '../../ui/notify';
import { withDocumentNames } from './document-names';
import { AddDocumentDocument } from './knowledge.generated';

type NamedFile = PickedFile & { name: string };

export interface Uploads {
  upload: (picked: PickedFile[]) => void;
  /** The files that are still to be sent. */
  left: number;
  /** Why each that was refused was. */
  refusals: string[];
  /** The names of those that would replace a document, and wait for a yes. */
  clashes: string[];
  answerClashes: (replace: boolean) => void;
}

async function send(
  collection: string,
  { path, name, file }: NamedFile,
  replace: boolean,
): Promise<string | undefined> {
  if (file.size > LIMITS.documentBytes)
    throw new Error(`${path} is larger than the limit of ${LIMITS.documentBytes / 2 ** 20} MB.`);
  const variables = { collection, name, replace, content: await toBase64(file) };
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

  const [clashing, setClashing] = useState<NamedFile[]>([]);

  async function sendAll(files: NamedFile[], replace: boolean): Promise<void> {
    const effects: (string | undefined)[] = [];
    const held: NamedFile[] = [];
    setLeft((count) => count + files.length);
    for (const file of files) {
      try {
        effects.push(await send(collection, file, replace));
      } catch (error) {
        const { code, message } = readError(error);
        const refusal = message.includes(file.file.name) ? message : `${file.path}: ${message}`;
        if (code === 'CONFLICT') held.push(file);
        else setRefusals((earlier) => [...earlier, refusal]);
      }
      setLeft((count) => count - 1);
    }
    setClashing((earlier) => [...earlier, ...held]);
    const [unchanged, replaced] = ['unchanged', 'replaced'].map(
      (wanted) => effects.filter((effect) => effect === wanted).length,
    );
    if (unchanged) notifyDone(`Skipped ${formatCount(unchanged, 'unchanged file')}.`);
    if (replaced) notifyDone(`Replaced ${formatCount(replaced, 'document')}.`);
  }

  function upload(picked: PickedFile[]): void {
    const files = withDocumentNames(picked).filter(isWanted);
    setRefusals([]);
    void sendAll(files, false);
    if (files.length < picked.length)
      notifyDone(`Passed over ${formatCount(picked.length - files.length, 'file')} of other kinds.`);
  }

  function answerClashes(replace: boolean): void {
    setClashing([]);
    if (replace) void sendAll(clashing, true);
  }

  return { upload, left, refusals, clashes: clashing.map(({ name }) => name), answerClashes };
}
