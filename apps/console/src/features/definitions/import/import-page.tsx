import { ForgeError, LIMITS, type SourceFile } from '@forge/domain';
import { Button, FileButton, Group, Paper, Text } from '@mantine/core';
import { FileJson, Upload } from 'lucide-react';
import { type DragEvent, type ReactNode, useState } from 'react';
import { Page } from '../../../ui/page';
import { EmptyState, ErrorNote } from '../../../ui/states';
import classes from './import.module.css';
import { Review } from './review';

async function readText(file: File): Promise<SourceFile> {
  if (file.size > LIMITS.fileBytes) {
    throw new ForgeError(
      'TOO_LARGE',
      `${file.name} is larger than the limit of ${LIMITS.fileBytes / 2 ** 20} MB.`,
    );
  }
  try {
    return {
      path: file.name,
      text: new TextDecoder('utf-8', { fatal: true }).decode(await file.arrayBuffer()),
    };
  } catch {
    throw new ForgeError(
      'BAD_INPUT',
      `${file.name} could not be read as text. Choose a JSON or YAML file saved as UTF-8.`,
    );
  }
}

export function ImportPage(): ReactNode {
  const [chosen, setChosen] = useState<{ file?: SourceFile; error?: unknown; count: number }>({ count: 0 });
  const [isOver, setOver] = useState(false);
  const { file, error, count } = chosen;

  function choose(files: File[]): void {
    if (!files[0]) return;
    const reading =
      files.length > 1
        ? Promise.reject(new ForgeError('BAD_INPUT', 'Drop one file at a time.'))
        : readText(files[0]);
    reading.then(
      (read) => setChosen({ file: read, count: count + 1 }),
      (failure: unknown) => setChosen({ error: failure, count: count + 1 }),
    );
  }
  function onDrag(event: DragEvent): void {
    event.preventDefault();
    setOver(event.type === 'dragover');
    if (event.type === 'drop') choose([...event.dataTransfer.files]);
  }

  // A new input each time, so that the same file can be chosen again once it is corrected.
  const picker = (
    <FileButton key={count} accept=".json,.yaml,.yml" onChange={(picked) => choose(picked ? [picked] : [])}>
      {(props) => (
        <Button variant={file ? 'default' : 'filled'} size={file ? 'xs' : 'sm'} {...props}>
          {file ? 'Choose another' : 'Choose a file'}
        </Button>
      )}
    </FileButton>
  );
  return (
    <Page
      title="Import"
      description="See what a file would add. Nothing is saved until you say so."
      width="narrow"
    >
      <div
        className={classes.drop}
        data-over={isOver || undefined}
        onDragOver={onDrag}
        onDragLeave={onDrag}
        onDrop={onDrag}
      >
        {file ? (
          <Paper withBorder p="sm" bg="transparent">
            <Group gap="xs" wrap="nowrap">
              <FileJson />
              <Text size="sm" fw={500} flex={1} truncate>
                {file.path}
              </Text>
              {picker}
            </Group>
          </Paper>
        ) : (
          <EmptyState icon={Upload} title="Drop a file here" action={picker}>
            An export from Forge, definitions in JSON or YAML, or an agent exported from Witsy.
          </EmptyState>
        )}
      </div>
      <ErrorNote error={error} />
      {file && <Review key={count} file={file} />}
    </Page>
  );
}
