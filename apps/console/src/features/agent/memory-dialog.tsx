import { Autocomplete, Button, Group, Stack, Text, Textarea } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { Users } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client } from '../../api/client';
import { readError } from '../../api/errors';
import { useLoad } from '../../api/query';
import { useHasRole } from '../../app/session';
import { Dialog } from '../../ui/dialog';
import { LeaveGuard } from '../../ui/leave-guard';
import { notifyDone } from '../../ui/notify';
import { ErrorNote, ErrorState, Loading, Note } from '../../ui/states';
import { LabelledValue } from '../../ui/value';
import { asRunnable } from '../definitions/documents';
import type { Definition } from './about';
import { MemoryDocument, type MemoryTextFragment, SaveMemoryDocument } from './agent.generated';

export function MemoryDialog({
  definition,
  onClose,
}: {
  definition: Definition;
  onClose: () => void;
}): ReactNode {
  const { name, title, trustedVersion } = definition;
  const { memoryKey } = asRunnable(definition.document);
  const mayEdit = useHasRole(trustedVersion === null ? 'builder' : 'admin');
  const [typedKey, setTypedKey] = useState<string>();
  const [key] = useDebouncedValue(typedKey, 200);
  const { data, error, refresh } = useLoad(MemoryDocument, { name, key }, { cache: false });
  const keys = data?.memory.keys ?? [];
  // With keys, the memory that has none is usually empty.
  if (typedKey === undefined && keys.length > 0) setTypedKey(keys[0]);

  const [edited, setEdited] = useState<string>();
  const dirty = edited !== undefined;
  const memory = data?.memory.key === (typedKey ?? '') ? data.memory : undefined;
  return (
    <Dialog title={`Memory of ${title ?? name}`} onClose={onClose}>
      <Stack gap="sm">
        <Note tone="neutral" icon={Users}>
          Memory is shared: every run reads it, whoever starts it, and everyone who can see {name} can read
          it.
        </Note>
        {(memoryKey || keys.some(Boolean)) && (
          <Autocomplete
            label="Key"
            description={memoryKey && `There is one memory for each value of ${memoryKey}.`}
            data={keys.filter(Boolean)}
            filter={keys.includes(typedKey ?? '') ? ({ options }) => options.slice(0, 100) : undefined}
            limit={100}
            comboboxProps={{ withinPortal: false }}
            disabled={dirty}
            value={typedKey ?? ''}
            onChange={setTypedKey}
          />
        )}
        {memory ? (
          <MemoryEditor
            key={memory.key}
            name={name}
            first={memory}
            mayEdit={mayEdit}
            edited={edited}
            onEdit={setEdited}
          />
        ) : error ? (
          <ErrorState error={error} onRetry={refresh} />
        ) : (
          <Loading rows={3} />
        )}
        {!mayEdit && (
          <Text size="sm" c="dimmed">
            {trustedVersion === null
              ? 'A builder can change it.'
              : 'Only an admin can change it, as trusted runs read it.'}
          </Text>
        )}
      </Stack>
      <LeaveGuard isDirty={dirty} />
    </Dialog>
  );
}

interface EditorProps {
  name: string;
  first: MemoryTextFragment;
  mayEdit: boolean;
  /** Undefined while it is as stored. */
  edited: string | undefined;
  onEdit: (text: string | undefined) => void;
}

function MemoryEditor({ name, first, mayEdit, edited, onEdit }: EditorProps): ReactNode {
  const [stored, setStored] = useState(first);
  const [overtaken, setOvertaken] = useState(false);
  const [clearing, setClearing] = useState(false);
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<unknown>();
  const { key, revision } = stored;

  async function write(text: string): Promise<void> {
    function done(): void {
      onEdit(undefined);
      setOvertaken(false);
      notifyDone(text === '' ? 'Cleared the memory.' : 'Saved the memory.');
    }
    try {
      const { data } = await client.mutate({
        mutation: SaveMemoryDocument,
        variables: { name, key, revision, text },
      });
      if (data) setStored(data.saveMemory);
      done();
    } catch (failure) {
      if (readError(failure).code !== 'CONFLICT') throw failure;
      const { data } = await client.query({
        query: MemoryDocument,
        variables: { name, key },
        fetchPolicy: 'no-cache',
      });
      if (data) setStored(data.memory);
      // It holds this very text after a save whose reply was lost.
      if (data?.memory.text === text) done();
      else setOvertaken(true);
    }
  }

  function save(text: string): void {
    setBusy(true);
    setClearing(false);
    setError(undefined);
    write(text)
      .catch(setError)
      .finally(() => setBusy(false));
  }

  return (
    <>
      {overtaken && (
        <Note tone="attention" role="alert" title="Nothing was changed">
          A run or another person wrote to the memory after you opened it.
          {edited !== undefined && ' Copy what you want to keep into your text, then save again.'}
        </Note>
      )}
      {overtaken && edited !== undefined && <LabelledValue label="What it holds now" value={stored.text} />}
      <Textarea
        label="Memory"
        placeholder="Empty. A step that writes to memory adds to it."
        autosize
        minRows={7}
        maxRows={16}
        readOnly={!mayEdit || busy}
        value={edited ?? stored.text}
        onChange={({ target }) => onEdit(target.value === stored.text ? undefined : target.value)}
      />
      <ErrorNote error={error} />
      {mayEdit && (
        <Group gap="xs">
          {clearing ? (
            <>
              <Text size="sm" mr="auto" role="alert">
                This cannot be undone.
              </Text>
              <Button variant="default" autoFocus onClick={() => setClearing(false)}>
                Keep it
              </Button>
              <Button color="red" onClick={() => save('')}>
                Clear the memory
              </Button>
            </>
          ) : (
            <>
              <Button
                variant="default"
                mr="auto"
                disabled={stored.text === '' || busy}
                onClick={() => setClearing(true)}
              >
                Clear
              </Button>
              <Button loading={busy} disabled={edited === undefined} onClick={() => save(edited ?? '')}>
                Save
              </Button>
            </>
          )}
        </Group>
      )}
    </>
  );
}
