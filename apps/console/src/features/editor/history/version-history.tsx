import { type DefinitionKind, KIND_RULES } from '@forge/domain';
import { Button, Group, NativeSelect, Stack, Text, Title } from '@mantine/core';
import { Link, useNavigate, useSearch } from '@tanstack/react-router';
import { RotateCcw, ShieldAlert, ShieldCheck, ShieldOff, Undo2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client } from '../../../api/client';
import { useLoad } from '../../../api/query';
import { useHasRole } from '../../../app/session';
import { ConfirmDialog } from '../../../ui/confirm-dialog';
import { ButtonLink } from '../../../ui/links';
import { PagedList } from '../../../ui/paged-list';
import { Note } from '../../../ui/states';
import { Tag } from '../../../ui/status';
import { RelativeTime } from '../../../ui/time';
import { Unloaded } from '../../../ui/when-loaded';
import { asDocument } from '../../definitions/documents';
import { RollBackDialog, useMayRollBack } from '../../publishing/roll-back-dialog';
import { Diff } from '../diff';
import classes from '../editor.module.css';
import {
  OneVersionDocument,
  type OneVersionQuery,
  RevokeVersionTrustDocument,
  VersionHistoryDocument,
  type VersionHistoryQuery,
} from './history.generated';
import { RestoreDialog } from './restore-dialog';
import { hasTrust, isTrustable } from './trust';

type Definition = VersionHistoryQuery['definition'];
type Chosen = OneVersionQuery['definitionVersion'];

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
  const hasDrafts = KIND_RULES[definition.kind].draftable;
  const chosen = /^[1-9]\d{0,8}$/.test(search.version ?? '')
    ? Number(search.version)
    : (definition.draft ?? definition).version;
  return (
    <>
      {definition.trustedVersion !== null && !definition.trusted && isTrustable(kind) && (
        <Note tone="attention" icon={ShieldAlert}>
          Version {definition.version} is untrusted. Runs keep version {definition.trustedVersion} until an
          admin reviews and trusts a newer one.
        </Note>
      )}
      <div className={classes.history}>
        <Stack gap="xs">
          <PagedList query={query} select={(data) => data.definitionVersions} empty={null}>
            {(versions) => (
              <nav aria-label="Versions">
                {versions.map(({ version, trusted, draft, restores, author, createdAt }) => (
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
                      {version === (hasDrafts ? definition.liveVersion : definition.version) && (
                        <Tag tone="active">{hasDrafts ? 'Live' : 'Latest'}</Tag>
                      )}
                      {draft && (
                        <Tag tone={version === definition.draft?.version ? 'attention' : 'neutral'}>
                          {version === definition.draft?.version ? 'Draft' : 'Old draft'}
                        </Tag>
                      )}
                      {trusted && !draft && hasTrust(definition.kind) && <Tag tone="good">Trusted</Tag>}
                    </Group>
                    <Text size="xs" c="dimmed">
                      {author.name}, <RelativeTime at={createdAt} />
                      {restores && `, rolled back to version ${restores}`}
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
  { version, previous }: Chosen,
  { version: latest, trustedVersion }: Definition,
): Map<number, string> {
  const options = new Map<number, string>();
  if (previous) options.set(previous, `Changes since version ${previous}`);
  if (trustedVersion && trustedVersion < version)
    options.set(trustedVersion, `Changes since version ${trustedVersion}, the trusted one`);
  if (version < latest) options.set(latest, 'What restoring it would change');
  return options.set(0, 'The whole version');
}

interface VersionProps {
  definition: Definition;
  onChange: () => void;
}

function Version({ version, onChange, ...props }: VersionProps & { version: number }): ReactNode {
  const { kind, name } = props.definition;
  const query = useLoad(OneVersionDocument, { kind, name, version });
  if (!query.data) return <Unloaded {...query} />;
  const changed = (): void => {
    onChange();
    query.refresh();
  };
  return <LoadedVersion {...props} chosen={query.data.definitionVersion} onChange={changed} />;
}

function LoadedVersion({ definition, chosen, onChange }: VersionProps & { chosen: Chosen }): ReactNode {
  const { kind, name, trustedVersion, draft } = definition;
  const { version } = chosen;
  const navigate = useNavigate();
  const [isBuilder, isAdmin] = [useHasRole('builder'), useHasRole('admin')];
  const [picked, setPicked] = useState<number>();
  const [asking, setAsking] = useState<'restore' | 'rollBack' | 'revoke'>();
  const comparisons = comparisonsFor(chosen, definition);
  // Trusting a version vouches for all that came since the trusted one.
  const usual = trustedVersion && trustedVersion < version ? trustedVersion : (chosen.previous ?? 0);
  const against = picked !== undefined && comparisons.has(picked) ? picked : usual;
  const other = useLoad(OneVersionDocument, { kind, name, version: against || version });
  const before = other.data?.definitionVersion;
  const { draftable } = KIND_RULES[kind];
  const isNewest = version === definition.version || version === draft?.version;
  const wasLive = !chosen.draft && (chosen.trusted || trustedVersion === null);
  const mayRollBack = useMayRollBack(definition) && draftable && wasLive && !isNewest;
  const dialog = { onClose: () => setAsking(undefined) };
  const showLatest = (): Promise<void> =>
    navigate({ to: '.', search: {}, ignoreBlocker: true }).then(onChange);

  return (
    <Stack gap="sm" role="region" aria-label={`Version ${version}`}>
      <Group gap="xs">
        <Title order={2} flex={1}>
          Version {version}
        </Title>
        {isBuilder && draftable && isNewest && (chosen.draft || !chosen.trusted) && (
          <ButtonLink
            to="/review/$kind/$name"
            params={{ kind, name }}
            search={{ version: String(version) }}
            leftSection={<ShieldCheck />}
          >
            Review
          </ButtonLink>
        )}
        {isAdmin && isTrustable(kind) && chosen.trusted && !chosen.draft && (
          <Button variant="default" leftSection={<ShieldOff />} onClick={() => setAsking('revoke')}>
            Revoke trust
          </Button>
        )}
        {isBuilder && !isNewest && (
          <Button
            variant={mayRollBack ? 'default' : undefined}
            leftSection={<RotateCcw />}
            onClick={() => setAsking('restore')}
          >
            {draftable ? 'Restore as a draft' : 'Restore'}
          </Button>
        )}
        {mayRollBack && (
          <Button leftSection={<Undo2 />} onClick={() => setAsking('rollBack')}>
            Roll back to this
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
      {before ? (
        <Diff
          label="Changes"
          before={before.version === version ? null : asDocument(before.document)}
          after={asDocument(chosen.document)}
        />
      ) : (
        <Unloaded {...other} />
      )}
      {asking === 'restore' && (
        <RestoreDialog definition={definition} chosen={chosen} onChange={onChange} {...dialog} />
      )}
      {asking === 'rollBack' && (
        <RollBackDialog of={definition} to={version} onDone={showLatest} {...dialog} />
      )}
      {asking === 'revoke' && (
        <ConfirmDialog
          title={`Revoke trust in ${name}?`}
          confirmLabel="Revoke trust"
          danger
          onConfirm={() =>
            client.mutate({ mutation: RevokeVersionTrustDocument, variables: { kind, name } }).then(onChange)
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
