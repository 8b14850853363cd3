import { decodeText } from '@forge/domain';

export interface PickedFile {
  /** Its path within a folder that was chosen, which starts with the folder's name, or else its own name. */
  path: string;
  file: File;
}

export function toBase64(file: Blob): Promise<string> {
  const reader = new FileReader();
  return new Promise((resolve, reject) => {
    reader.onload = () => resolve((reader.result as string).replace(/^data:.*?(,|$)/, ''));
    reader.onerror = () => reject(new Error('It could not be read.'));
    reader.readAsDataURL(new Blob([file]));
  });
}

export function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  return Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
}

export async function textOfFile(file: File, maxBytes: number): Promise<string> {
  if (file.size > maxBytes)
    throw new Error(`${file.name} is larger than the limit of ${maxBytes / 2 ** 20} MB.`);
  try {
    return decodeText(new Uint8Array(await file.arrayBuffer()));
  } catch {
    throw new Error(`${file.name} could not be read as text. Choose a file saved as UTF-8.`);
  }
}

async function filesUnder(entry: FileSystemEntry): Promise<PickedFile[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) =>
      (entry as FileSystemFileEntry).file(resolve, reject),
    );
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: PickedFile[] = [];
  // A reader gives a folder's entries some at a time.
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((resolve, reject) =>
      reader.readEntries(resolve, reject),
    );
    if (entries.length === 0) return found;
    for (const each of entries) found.push(...(await filesUnder(each)));
  }
}

/** With all that is in the folders among them. */
export async function droppedFiles({ items }: DataTransfer): Promise<PickedFile[]> {
  const dropped = [...items].map(async (item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (entry) return filesUnder(entry);
    // A file that is not on the disk has no entry.
    return file ? [{ path: file.name, file }] : [];
  });
  return (await Promise.all(dropped)).flat();
}
