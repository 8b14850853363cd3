import { type DefinitionOf, KIND_RULES } from '@forge/domain';
import { Menu } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { Link, useNavigate, useParams } from '@tanstack/react-router';
import { Download, Trash2, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { client } from '../../api/client';
import { useLoad } from '../../api/query';
import { useHasRole } from '../../app/session';
import { ActionMenu } from '../../ui/action-menu';
import { download } from '../../ui/download';
import { fromBase64 } from '../../ui/files';
import { TextLink } from '../../ui/links';
import { notifyError } from '../../ui/notify';
import { Page } from '../../ui/page';
import { Unloaded } from '../../ui/when-loaded';
import { DeleteDialog } from '../definitions/delete-dialog';
import { asDocument } from '../definitions/documents';
import { VersionHistory } from '../editor/history/version-history';
import { DraftNote } from '../publishing/draft-note';
import { RollBackDialog, useMayRollBack } from '../publishing/roll-back-dialog';
import { KINDS, type LibraryKind } from './kinds';
import {
  ExportBundleDocument,
  LibraryItemDocument,
  type LibraryItemQuery,
  type LibraryRowFragment,
} from './library.generated';
import classes from './library.module.css';
import { Marks } from './marks';

export interface Item<K extends LibraryKind> extends Omit<LibraryItemQuery['definition'], 'document'> {
  document: DefinitionOf<K>;
  refresh: () => void;
}

export interface Tab<K extends LibraryKind> {
  /** In its address. The first tab has none. */
  id?: string;
  label: string;
  forBuilders?: boolean;
  Content: (props: { item: Item<K> }) => ReactNode;
}

interface Props<K extends LibraryKind> {
  kind: K;
  tabs: Tab<K>[];
  Actions?: (props: { item: Item<K> }) => ReactNode;
}

export const HISTORY = {
  id: 'history',
  label: 'History',
  Content: ({ item }: { item: LibraryRowFragment & { refresh: () => void } }): ReactNode => (
    <VersionHistory kind={item.kind} name={item.name} onChange={item.refresh} />
  ),
};

export function Parent({ kind }: { kind: LibraryKind }): ReactNode {
  return (
    <TextLink to={KINDS[kind].list} activeOptions={{ exact: true }}>
      {KINDS[kind].title}
    </TextLink>
  );
}

export function ItemPage<K extends LibraryKind>({ kind, tabs, Actions }: Props<K>): ReactNode {
  const { name = '', tab } = useParams({ strict: false });
  const { data, error, refresh } = useLoad(LibraryItemDocument, { kind, name }, { cache: false });
  const mayBuild = useHasRole('builder');
  const parent = <Parent kind={kind} />;
  if (!data) {
    return (
      <Page title={name} parent={parent}>
        <Unloaded error={error} refresh={refresh} />
      </Page>
    );
  }
  const item: Item<K> = { ...data.definition, document: asDocument<K>(data.definition.document), refresh };
  const shown = tabs.filter(({ forBuilders }) => mayBuild || !forBuilders);
  const open = shown.find(({ id }) => id === tab) ?? shown[0];
  const page: (typeof KINDS)[LibraryKind]['page'] = KINDS[kind].page;
  const actions = (
    <>
      {Actions && <Actions item={item} />}
      <MoreActions kind={kind} item={item} />
    </>
  );
  return (
    <Page
      title={item.title ?? name}
      description={item.description}
      parent={parent}
      badge={<Marks of={item} />}
      actions={actions}
    >
      <nav aria-label="Sections" className={classes.tabs}>
        {shown.map(({ id, label }) => (
          <Link
            key={label}
            to={page}
            params={{ name, tab: id }}
            activeOptions={{ exact: true, includeSearch: false }}
          >
            {label}
          </Link>
        ))}
      </nav>
      <DraftNote definition={data.definition} />
      {open && <open.Content item={item} />}
    </Page>
  );
}

async function exportZip(kind: LibraryKind, name: string): Promise<void> {
  const { data } = await client.query({
    query: ExportBundleDocument,
    variables: { kind, name },
    fetchPolicy: 'no-cache',
  });
  if (data) download(data.exportBundle.fileName, fromBase64(data.exportBundle.zip));
}

function MoreActions({
  kind,
  item,
}: {
  kind: LibraryKind;
  item: LibraryRowFragment & { refresh: () => void };
}): ReactNode {
  const [rollingBack, rollBack] = useDisclosure();
  const mayRollBack = useMayRollBack(item) && KIND_RULES[kind].draftable;
  const navigate = useNavigate();
  const [deleting, { open, close }] = useDisclosure();
  const mayDelete = useHasRole(
    item.trustedVersion === null || kind === 'evaluation' || kind === 'embed' ? 'builder' : 'admin',
  );
  const exports = kind === 'skill' || kind === 'plugin';
  if (!mayDelete && !exports) return null;
  return (
    <>
      <ActionMenu of={item.title ?? item.name}>
        {exports && (
          <Menu.Item
            leftSection={<Download />}
            onClick={() => void exportZip(kind, item.name).catch(notifyError)}
          >
            Export as a zip
          </Menu.Item>
        )}
        {mayRollBack && (
          <Menu.Item leftSection={<Undo2 />} onClick={rollBack.open}>
            Roll back…
          </Menu.Item>
        )}
        {mayDelete && (
          <Menu.Item leftSection={<Trash2 />} c="var(--tone-bad)" onClick={open}>
            Delete
          </Menu.Item>
        )}
      </ActionMenu>
      {rollingBack && <RollBackDialog of={item} onDone={item.refresh} onClose={rollBack.close} />}
      {deleting && (
        <DeleteDialog
          definition={item}
          onDeleted={() => void navigate({ to: KINDS[kind].list, ignoreBlocker: true })}
          onClose={close}
        />
      )}
    </>
  );
}
