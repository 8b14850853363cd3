import type { DefinitionKind } from '@forge/domain';
import { Button, Group, NativeSelect, Stack, Text, Title } from '@mantine/core';
import { Link, useSearch } from '@tanstack/react-router';
import { RotateCcw, ShieldAlert, ShieldCheck, ShieldOff } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client } from '../../../api/client';
import { useLoad } from '../../../api/query';
import { useHasRole } from '../../../app/session';
import { ConfirmDialog } from '../../../ui/confirm-dialog';
import { PagedList } from '../../../ui/paged-list';
import { Note } from '../../../ui/states';
import { Tag } from '../../../ui/status';
import { RelativeTime } from '../../../ui/time';
import { Unloaded } from '../../../ui/when-loaded';
import { asDocument } from '../../definitions/documents';
import { Diff } from '../diff';
import classes from '../editor.module.css';
import {
  MarkVersionTrustedDocument,
  RevokeVersionTrustDocument,
  VersionHistoryDocument,
  type VersionHistoryQuery,
  VersionPairDocument,
} from './history.generated';
import { RestoreDialog } from './restore-dialog';
import { hasTrust, isTrustable } from './trust';

type Definition = VersionHistoryQuery['definition'];

interface Props {
  kind?: DefinitionKind;
  name: string;
  onChange?: () => void;
}

/** Keeps the chosen `version` and the page (`after`) in the URL. */
export function VersionHistory({ kind, name, onChange }: Props): ReactNode {
  const search = useSearch({ strict: false });
  const query = useLoad(VersionHistoryDocument, { kind, name, after: search.after });
  if (!query.data) return <Unloaded {...query} />;
  const { definition } = query.data;
  const chosen = /^[1-9]\d{0,8}$/.test(search.version ?? '') ? Number(search.version) : definition.version;
  return (
    <>
      {definition.trustedVersion !== null && !definition.trusted && isTrustable(kind) && (
        <Note tone="attention" icon={ShieldAlert}>
          Version {definition.version} is untrusted. Runs keep version {definition.trustedVersion} until an
          admin marks a newer one as trusted.
        </Note>
      )}
      <div className={classes.history}>
        <Stack gap="xs">
          <PagedList query={query} select={(data) => data.definitionVersions} empty={null}>
            {(versions) => (
              <nav aria-label="Versions">
                {versions.map(({ version, trusted, author, createdAt }) => (
                  <Link
                    key={version}
                    to="."
                    search={{ ...search, version: String(version) }}
                    resetScroll={false}
                    className={classes.version}
                    data-chosen={version === chosen || undefined}
                  >
                    <Group gap={6}>
                      <Text size="sm" fw={500} flex={1}>
                        Version {version}
                      </Text>
                      {version === definition.version && <Tag>Latest</Tag>}
                      {trusted && hasTrust(definition.kind) && <Tag tone="good">Trusted</Tag>}
                    </Group>
                    <Text size="xs" c="dimmed">
                      {author.name}, <RelativeTime at={createdAt} />
                    </Text>
                  </Link>
                ))}
              </nav>
            )}
          </PagedList>
        </Stack>
        <Version
          key={chosen}
          definition={definition}
          version={chosen}
          onChange={() => [query.refresh, onChange].forEach((tell) => tell?.())}
        />
      </div>
    </>
  );
}

/** What each comparison is with, by version. Version 0 is nothing. */
function comparisonsFor(
  version: number,
  { version: latest, trustedVersion }: Definition,
): Map<number, string> {
  const options = new Map<number, string>();
  if (version > 1) options.set(version - 1, `Changes since version ${version - 1}`);
  if (trustedVersion && trustedVersion < version)
    options.set(trustedVersion, `Changes since version ${trustedVersion}, the trusted one`);
  if (version < latest) options.set(latest, 'What restoring it would change');
  return options.set(0, 'The whole version');
}

function Version({
  definition,
  version,
  onChange,
}: {
  definition: Definition;
  version: number;
  onChange: () => void;
}): ReactNode {
  const { kind, name, trustedVersion } = definition;
  const [isBuilder, isAdmin] = [useHasRole('builder'), useHasRole('admin')];
  const mayTrust = isAdmin && isTrustable(kind);
  const [picked, setPicked] = useState<number>();
  const [asking, setAsking] = useState<'restore' | 'trust' | 'revoke'>();
  const comparisons = comparisonsFor(version, definition);
  // Marking a version vouches for all that came since the trusted one.
  const usual = trustedVersion && trustedVersion < version ? trustedVersion : version - 1;
  const against = picked !== undefined && comparisons.has(picked) ? picked : usual;
  const query = useLoad(VersionPairDocument, { kind, name, version, other: against || version });
  if (!query.data) return <Unloaded {...query} />;
  const { chosen, other } = query.data;
  const document = asDocument(chosen.document);

  const changed = (): void => {
    onChange();
    query.refresh();
  };
  const dialog = { onClose: () => setAsking(undefined) };

  return (
    <Stack gap="sm" role="region" aria-label={`Version ${version}`}>
      <Group gap="xs">
        <Title order={2} flex={1}>
          Version {version}
        </Title>
        {mayTrust && !chosen.trusted && (
          <Button variant="default" leftSection={<ShieldCheck />} onClick={() => setAsking('trust')}>
            Mark as trusted
          </Button>
        )}
        {mayTrust && chosen.trusted && (
          <Button variant="default" leftSection={<ShieldOff />} onClick={() => setAsking('revoke')}>
            Revoke trust
          </Button>
        )}
        {isBuilder && version < definition.version && (
          <Button leftSection={<RotateCcw />} onClick={() => setAsking('restore')}>
            Restore
          </Button>
        )}
      </Group>
      <NativeSelect
        aria-label="Show"
        w="fit-content"
        data={[...comparisons].map(([value, label]) => ({ value: String(value), label }))}
        value={against}
        onChange={({ target }) => setPicked(Number(target.value))}
      />
      <Diff
        label="Changes"
        before={other.version === version ? null : asDocument(other.document)}
        after={document}
      />
      {asking === 'restore' && (
        <RestoreDialog definition={definition} version={version} onChange={onChange} {...dialog} />
      )}
      {asking === 'trust' && (
        <ConfirmDialog
          title={`Trust version ${version}?`}
          confirmLabel="Mark as trusted"
          onConfirm={() =>
            client
              .mutate({ mutation: MarkVersionTrustedDocument, variables: { kind, name, version } })
              .then(changed)
          }
          {...dialog}
        >
          <Text size="sm">
            Its runs may then use every MCP server and secret of this workspace. Runs get the newest trusted
            version.
          </Text>
        </ConfirmDialog>
      )}
      {asking === 'revoke' && (
        <ConfirmDialog
          title={`Revoke trust in ${name}?`}
          confirmLabel="Revoke trust"
          danger
          onConfirm={() =>
            client.mutate({ mutation: RevokeVersionTrustDocument, variables: { kind, name } }).then(changed)
          }
          {...dialog}
        >
          <Text size="sm">
            Every version loses the mark. Its runs can then use only the MCP servers and secrets that allow
            untrusted use.
          </Text>
        </ConfirmDialog>
      )}
    </Stack>
  );
}
