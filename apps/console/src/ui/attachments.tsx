import { formatSize, type FileValue, ForgeError, LIMITS } from '@forge/domain';
import { ActionIcon, Group, Loader, Text } from '@mantine/core';
import { CircleAlert, File as FileIcon, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { readError } from '../api/errors';
import { uploadFile } from '../api/upload';
import classes from './attachments.module.css';
import type { PickedFile } from './files';
import { notifyError } from './notify';

interface Attachment {
  file: File;
  upload: Promise<FileValue>;
  isDone?: boolean;
  problem?: string;
}

interface Attachments {
  count: number;
  add: (picked: PickedFile[]) => void;
  /** Waits for the uploads, and makes again any that failed. A repeat gives the same ids. */
  ids: () => Promise<string[]>;
  /** Takes away those that were there when this was rendered, and leaves any that were added since. */
  clear: () => void;
  list: ReactNode;
}

/** Files to go with a message or a run. Each is uploaded as soon as it is chosen. */
export function useAttachments(): Attachments {
  const [items, setItems] = useState<Attachment[]>([]);
  const change = (file: File, changes: Partial<Attachment>): void =>
    setItems((all) => all.map((item) => (item.file === file ? { ...item, ...changes } : item)));
  const remove = (files: File[]): void => setItems((all) => all.filter(({ file }) => !files.includes(file)));

  function begin(file: File): Attachment {
    const upload = uploadFile(file);
    upload.then(
      () => change(file, { isDone: true }),
      (error: unknown) => change(file, { problem: readError(error).message }),
    );
    return { file, upload, problem: undefined };
  }

  function add(picked: PickedFile[]): void {
    if (items.length + picked.length > LIMITS.attachments)
      return notifyError(new Error(`Attach at most ${LIMITS.attachments} files.`));
    const added = picked.map(({ file }) => begin(file));
    setItems((all) => [...all, ...added]);
  }

  async function idOf(item: Attachment): Promise<string> {
    const current = item.problem ? begin(item.file) : item;
    if (item.problem) change(item.file, current);
    try {
      return (await current.upload).file;
    } catch {
      throw new ForgeError('BAD_INPUT', `${item.file.name} could not be attached. Remove it, or try again.`);
    }
  }

  return {
    count: items.length,
    add,
    ids: () => Promise.all(items.map(idOf)),
    clear: () => remove(items.map(({ file }) => file)),
    list: items.length > 0 && (
      <Group role="group" aria-label="Attached files" gap={6}>
        {items.map(({ file, isDone, problem }, index) => (
          <FileChip
            key={index}
            name={file.name}
            size={file.size}
            isUploading={!isDone && !problem}
            problem={problem}
            onRemove={() => remove([file])}
          />
        ))}
      </Group>
    ),
  };
}

interface ChipProps {
  name: string;
  size: number;
  isUploading?: boolean;
  problem?: string | undefined;
  onRemove: () => void;
}

export function FileChip({ name, size, isUploading, problem, onRemove }: ChipProps): ReactNode {
  return (
    <div className={classes.chip} data-failed={problem !== undefined || undefined} aria-busy={isUploading}>
      {isUploading ? <Loader size={14} /> : problem ? <CircleAlert /> : <FileIcon />}
      <Text span inherit truncate miw="3rem">
        {name}
      </Text>
      {problem ? (
        <Text span size="xs" role="alert" c="var(--mantine-color-error)">
          {problem}
        </Text>
      ) : (
        <Text span size="xs" c="dimmed" flex="none">
          {formatSize(size)}
        </Text>
      )}
      <ActionIcon size="sm" variant="subtle" color="gray" aria-label={`Remove ${name}`} onClick={onRemove}>
        <X />
      </ActionIcon>
    </div>
  );
}
