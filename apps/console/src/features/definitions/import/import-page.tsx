import { LIMITS, type SourceFile } from '@forge/domain';
import { Group, Paper, Text } from '@mantine/core';
import { FileJson, Upload } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { ChooseButton, DropArea } from '../../../ui/file-choosers';
import { type PickedFile, textOfFile } from '../../../ui/files';
import { Page } from '../../../ui/page';
import { EmptyState, ErrorNote } from '../../../ui/states';
import { type Bundle, bundleOf } from '../../plugins/bundle';
import { BundleReview } from '../../plugins/bundle-review';
import { Review } from './review';

interface Chosen {
  file?: SourceFile;
  bundle?: Bundle;
  error?: unknown;
}

async function read(picked: PickedFile[]): Promise<Chosen> {
  const bundle = await bundleOf(picked);
  if (bundle) return { bundle };
  const [only, another] = picked;
  if (!only || another) throw new Error('Drop one file or one folder at a time.');
  return { file: { path: only.path, text: await textOfFile(only.file, LIMITS.fileBytes) } };
}

export function ImportPage(): ReactNode {
  const [{ file, bundle, error, count }, setChosen] = useState<Chosen & { count: number }>({ count: 0 });
  const name = file?.path ?? bundle?.name;

  const choose = (picked: PickedFile[]): void =>
    void read(picked)
      .catch((failure: unknown) => ({ error: failure }))
      .then((chosen) => setChosen({ ...chosen, count: count + 1 }));
  const size = name ? 'xs' : 'sm';
  const pickers = (
    <>
      <ChooseButton
        accept=".json,.yaml,.yml,.zip,.skill,.md"
        variant={name ? 'default' : 'filled'}
        size={size}
        onPick={choose}
      >
        {name ? 'Choose another' : 'Choose a file'}
      </ChooseButton>
      <ChooseButton of="folder" variant="default" size={size} onPick={choose}>
        Choose a folder
      </ChooseButton>
    </>
  );

  return (
    <Page
      title="Import"
      description="See what a file would add. Nothing is saved until you say so."
      width="narrow"
    >
      <DropArea onPick={choose}>
        {name ? (
          <Paper withBorder p="sm" bg="transparent">
            <Group gap="xs">
              <FileJson />
              <Text size="sm" fw={500} flex={1} truncate>
                {name}
              </Text>
              {pickers}
            </Group>
          </Paper>
        ) : (
          <EmptyState icon={Upload} title="Drop a file here" action={pickers}>
            An export from Forge, definitions in JSON or YAML, an agent exported from Witsy, or a plugin or a
            skill as a zip or a folder.
          </EmptyState>
        )}
      </DropArea>
      <ErrorNote error={error} />
      {file && <Review key={count} file={file} />}
      {bundle && <BundleReview key={count} bundle={bundle} />}
    </Page>
  );
}
