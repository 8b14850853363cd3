import {
  type Clash,
  flatSteps,
  mergeRunnables,
  type Rename,
  type Runnable,
  type Side,
  toText,
} from '@forge/domain';
import { Button, Group, Radio, Stack, Text } from '@mantine/core';
import { type ReactNode, useMemo, useState } from 'react';
import { useLoad } from '../../api/query';
import { ConfirmDialog } from '../../ui/confirm-dialog';
import { Dialog } from '../../ui/dialog';
import { LongText } from '../../ui/long-text';
import { Labelled } from '../../ui/page';
import { RelativeTime } from '../../ui/time';
import type { Base } from './context';
import { Diff } from './diff';
import { SavedVersionDocument } from './editor.generated';
import { fieldLabel, stepLabel } from './words';

export interface Conflict {
  base: Base;
  mine: Runnable;
  renames: Rename[];
  /** The edit began as an untrusted version, and is saved as one. */
  untrusted: boolean;
  /** Undefined if it has been deleted. */
  latest: Base | undefined;
  /** Puts the edit on top of `onto` or, with none, makes it something new. */
  onResolve: (edited: Runnable, onto: Base | undefined, andSave: boolean) => void;
  onClose: () => void;
}

export function ConflictDialog(props: Conflict): ReactNode {
  const { base, mine, latest, untrusted, onResolve, onClose } = props;
  if (latest?.id === base.id) return <Merge {...props} latest={latest} />;
  if (latest) return <Remade {...props} latest={latest} />;
  return (
    <ConfirmDialog
      title="It has been deleted"
      confirmLabel="Save as new"
      onConfirm={() => Promise.resolve(onResolve(mine, undefined, true))}
      onClose={onClose}
    >
      <Text size="sm">
        Someone deleted {mine.name} while you were editing. Your edit can take its place, with a history of
        its own. {untrusted && 'It stays untrusted, as the version that you edited was.'}
      </Text>
    </ConfirmDialog>
  );
}

/** The two share no history, so there is nothing to merge. */
function Remade({ mine, latest, onResolve, onClose }: Conflict & { latest: Base }): ReactNode {
  return (
    <Dialog title="It was deleted, and another has its name" size={720} onClose={onClose}>
      <Stack>
        <Text size="sm">
          While you were editing, someone deleted {mine.name} and made a new one. Give your edit another
          identifier, or save it as the next version of theirs.
        </Text>
        <Labelled label="What replacing theirs would change">
          <Diff label="Changes to theirs" before={latest.document} after={mine} />
        </Labelled>
        <Group justify="end" gap="xs">
          <Button variant="default" onClick={onClose} data-autofocus>
            Cancel
          </Button>
          <Button variant="default" onClick={() => onResolve(mine, latest, true)}>
            Replace theirs
          </Button>
          <Button
            onClick={() => onResolve({ ...mine, name: `${mine.name.slice(0, 59)}-copy` }, undefined, false)}
          >
            Keep mine as a copy
          </Button>
        </Group>
      </Stack>
    </Dialog>
  );
}

function Merge({ base, mine, renames, latest, onResolve, onClose }: Conflict & { latest: Base }): ReactNode {
  const [choices, setChoices] = useState<Record<string, Side>>({});
  const { merged, clashes, renamed } = useMemo(
    () => mergeRunnables({ base: base.document, mine, theirs: latest.document, renames }, choices),
    [base, mine, renames, latest, choices],
  );
  const saved = useLoad(SavedVersionDocument, { name: mine.name, version: latest.version }).data
    ?.definitionVersion;
  const isOpen = clashes.some(({ key }) => !choices[key]);
  return (
    <Dialog title="There is a newer version" size={720} onClose={onClose}>
      <Stack>
        <Text size="sm">
          {saved?.author.name ?? 'Someone'} saved version {latest.version}{' '}
          {saved && <RelativeTime at={saved.createdAt} />}, while you were editing version {base.version}.{' '}
          {clashes.length === 0
            ? 'You changed different things, so both edits can be kept.'
            : 'Both edits are kept, once you choose where they clash.'}
        </Text>
        {renamed.length > 0 && (
          <Text size="sm">
            Taken as the same step under a new id:{' '}
            {renamed.map(([from, to]) => `${from} is now ${to}`).join(', ')}.
          </Text>
        )}
        {clashes.map((clash) => (
          <Radio.Group
            key={clash.key}
            label={placeOf(clash, [merged, mine, latest.document])}
            value={choices[clash.key] ?? null}
            onChange={(side) => setChoices({ ...choices, [clash.key]: side })}
          >
            <Stack gap="xs" mt={6}>
              <Radio
                value="mine"
                label="Keep mine"
                description={<LongText text={wordsFor(clash, 'mine')} limit={600} />}
              />
              <Radio
                value="theirs"
                label="Keep theirs"
                description={<LongText text={wordsFor(clash, 'theirs')} limit={600} />}
              />
            </Stack>
          </Radio.Group>
        ))}
        <Labelled label="What they changed">
          <Diff label="Their changes" before={base.document} after={latest.document} />
        </Labelled>
        <Group justify="end" gap="xs">
          <Button variant="default" onClick={onClose}>
            Cancel
          </Button>
          <Button variant="default" disabled={isOpen} onClick={() => onResolve(merged, latest, false)}>
            Merge and keep editing
          </Button>
          <Button disabled={isOpen} onClick={() => onResolve(merged, latest, true)}>
            Merge and save
          </Button>
        </Group>
      </Stack>
    </Dialog>
  );
}

function placeOf({ path }: Clash, sides: Runnable[]): string {
  const [root, id, ...rest] = path;
  if (root !== 'steps') return path.map((key, index) => (index === 0 ? fieldLabel(key) : key)).join(' · ');
  if (id === undefined) return 'The order of the steps';
  const steps = sides.map((edited) => flatSteps(edited)).find((list) => list.some((step) => step.id === id));
  return [steps ? stepLabel(steps, id) : id, ...rest.map(fieldLabel)].join(' · ');
}

function wordsFor(clash: Clash, side: Side): string {
  const value = clash[side];
  if (value === undefined) return '(removed)';
  if (!Array.isArray(value)) return toText(value);
  if (clash.path[0] !== 'steps' || clash.path[2] !== 'place') return value.map(toText).join(', ');
  const [root, holder, , branch] = value.map(toText);
  if (holder === undefined) return root === 'finally' ? 'In Finally' : 'In the main list of steps';
  return branch === undefined ? `In ${holder}` : `In the branch ${branch} of ${holder}`;
}
