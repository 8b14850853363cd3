import type { DefinitionKind } from '@forge/domain';
import { Menu } from '@mantine/core';
import { Link } from '@tanstack/react-router';
import { Copy, Download, Pencil, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client } from '../../api/client';
import { useHasRole } from '../../app/session';
import { download } from '../../ui/download';
import { notifyDone, notifyError } from '../../ui/notify';
import { DeleteDialog } from './delete-dialog';
import { DuplicateDialog } from './duplicate-dialog';
import { listOf, pathOf } from './words';
import { ExportDefinitionDocument } from './writes.generated';

interface ActionTarget {
  kind: DefinitionKind;
  name: string;
  title: string | null;
  /** 0 for what is only a draft. */
  version: number;
  trusted: boolean;
  trustedVersion: number | null;
}

interface Options {
  onCopied: (name: string) => void;
  onDeleted: () => void;
}

interface DefinitionActions {
  /** Edit, Export, Duplicate and Delete as `Menu.Item`s: those that this person may use. */
  itemsFor: (target: ActionTarget) => ReactNode;
  /** Render them outside the menu, which closes as they open. */
  dialogs: ReactNode;
}

async function exportAsJson(name: string): Promise<void> {
  const { data } = await client.query({
    query: ExportDefinitionDocument,
    variables: { name },
    fetchPolicy: 'no-cache',
  });
  if (!data) return;
  const { definitions, requires } = data.exportDefinition;
  download(`${name}.json`, `${JSON.stringify(definitions, null, 2)}\n`);
  if (requires.length > 0)
    notifyDone(`Exported. Wherever it is imported, it also needs ${listOf(requires)}.`);
}

export function useDefinitionActions({ onCopied, onDeleted }: Options): DefinitionActions {
  const mayBuild = useHasRole('builder');
  const isAdmin = useHasRole('admin');
  const [copying, setCopying] = useState<ActionTarget>();
  const [deleting, setDeleting] = useState<ActionTarget>();

  const itemsFor = (target: ActionTarget): ReactNode => (
    <>
      {mayBuild && (
        <Menu.Item
          leftSection={<Pencil />}
          renderRoot={(props) => (
            <Link to={`${pathOf(target.kind)}/edit`} params={{ name: target.name }} {...props} />
          )}
        >
          Edit
        </Menu.Item>
      )}
      <Menu.Item
        disabled={target.version === 0}
        leftSection={<Download />}
        onClick={() => void exportAsJson(target.name).catch(notifyError)}
      >
        Export
      </Menu.Item>
      {mayBuild && (
        <Menu.Item disabled={target.version === 0} leftSection={<Copy />} onClick={() => setCopying(target)}>
          Duplicate
        </Menu.Item>
      )}
      {(target.trustedVersion === null ? mayBuild : isAdmin) && (
        <>
          <Menu.Divider />
          <Menu.Item leftSection={<Trash2 />} c="var(--tone-bad)" onClick={() => setDeleting(target)}>
            Delete
          </Menu.Item>
        </>
      )}
    </>
  );
  const dialogs = (
    <>
      {copying && (
        <DuplicateDialog definition={copying} onCopied={onCopied} onClose={() => setCopying(undefined)} />
      )}
      {deleting && (
        <DeleteDialog definition={deleting} onDeleted={onDeleted} onClose={() => setDeleting(undefined)} />
      )}
    </>
  );
  return { itemsFor, dialogs };
}
