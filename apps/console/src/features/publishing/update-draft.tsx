import { type Clash, toText } from '@forge/domain';
import { Button, Radio, Stack, Text } from '@mantine/core';
import { GitMerge } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client } from '../../api/client';
import { readError } from '../../api/errors';
import { ConfirmDialog } from '../../ui/confirm-dialog';
import { LongText } from '../../ui/long-text';
import { notifyDone, notifyError } from '../../ui/notify';
import { type DraftSide, UpdateDraftDocument } from './publishing.generated';
import type { ReviewItem } from './review';

function Side({ value, label, text }: { value: DraftSide; label: string; text: Clash['mine'] }): ReactNode {
  return (
    <Radio
      value={value}
      label={label}
      description={<LongText text={text === undefined ? '(removed)' : toText(text)} limit={600} />}
    />
  );
}

/** Brings what was published meanwhile into a draft, and asks where both changed the same thing. */
export function UpdateDraft({ item, onDone }: { item: ReviewItem; onDone: () => void }): ReactNode {
  const { kind, name, version: latest, draft } = item.definition;
  const [busy, setBusy] = useState(false);
  const [clashes, setClashes] = useState<Clash[]>();
  const [chosen, setChosen] = useState<Record<string, DraftSide>>({});

  async function update(): Promise<void> {
    const choices = Object.entries(chosen).map(([key, keep]) => ({ key, keep }));
    try {
      await client.mutate({
        mutation: UpdateDraftDocument,
        variables: { kind, name, version: draft?.version, choices },
      });
    } catch (error) {
      setClashes((old) => (readError(error).details.clashes as Clash[] | undefined) ?? old);
      throw error;
    }
    notifyDone(`The draft now has the changes of version ${latest}.`);
    onDone();
  }

  function begin(): void {
    setBusy(true);
    update()
      .catch((error: unknown) => readError(error).details.clashes ?? notifyError(error))
      .finally(() => setBusy(false));
  }

  function close(): void {
    setClashes(undefined);
    setChosen({});
  }

  return (
    <>
      <Button
        variant="default"
        size="xs"
        mt="xs"
        display="block"
        leftSection={<GitMerge />}
        loading={busy}
        onClick={begin}
      >
        Update the draft
      </Button>
      {clashes && (
        <ConfirmDialog
          title="Both changed the same thing"
          confirmLabel="Update the draft"
          size={720}
          disabled={clashes.some(({ key }) => !chosen[key])}
          onConfirm={update}
          onClose={close}
        >
          <Text size="sm">Every other change of both is kept.</Text>
          {clashes.map(({ key, path, mine, theirs }) => (
            <Radio.Group
              key={key}
              label={path.join(' · ')}
              value={chosen[key] ?? null}
              onChange={(side) => setChosen({ ...chosen, [key]: side })}
            >
              <Stack gap="xs" mt={6}>
                <Side value="draft" label="Keep the draft's" text={mine} />
                <Side value="published" label={`Keep that of version ${latest}`} text={theirs} />
              </Stack>
            </Radio.Group>
          ))}
        </ConfirmDialog>
      )}
    </>
  );
}
