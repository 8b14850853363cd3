import { Button, type ButtonProps } from '@mantine/core';
import { type DragEvent, type ReactNode, useRef, useState } from 'react';
import classes from './file-choosers.module.css';
import { droppedFiles, type PickedFile } from './files';
import { notifyError } from './notify';

interface Props {
  onPick: (files: PickedFile[]) => void;
  children: ReactNode;
}

interface Choice {
  /** Default: one file. */
  of?: 'files' | 'folder';
  accept?: string;
}

export function ChooseButton({
  of,
  accept,
  onPick,
  children,
  ...props
}: Props & Choice & ButtonProps & { children: string }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button {...props} onClick={() => input.current?.click()}>
        {children}
      </Button>
      <input
        ref={input}
        type="file"
        hidden
        accept={accept}
        multiple={of === 'files'}
        {...(of === 'folder' && { webkitdirectory: '' })}
        onChange={({ target }) => {
          const picked = [...(target.files ?? [])].map((file) => ({
            path: file.webkitRelativePath || file.name,
            file,
          }));
          // So that the same file can be chosen again once it is corrected.
          target.value = '';
          if (picked.length > 0) onPick(picked);
        }}
      />
    </>
  );
}

/** Takes the files and folders that are dropped on it. */
export function DropArea({ onPick, children }: Props): ReactNode {
  const [isOver, setOver] = useState(false);
  function onDrag(event: DragEvent): void {
    event.preventDefault();
    setOver(event.type === 'dragover');
    if (event.type === 'drop')
      droppedFiles(event.dataTransfer).then((files) => files.length > 0 && onPick(files), notifyError);
  }
  return (
    <div
      className={classes.drop}
      data-over={isOver || undefined}
      onDragOver={onDrag}
      onDragLeave={onDrag}
      onDrop={onDrag}
    >
      {children}
    </div>
  );
}
