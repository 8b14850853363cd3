import { engineOf, hasEnded } from '@forge/domain';
import { ActionIcon, Button, Group, Menu, Stack, Text } from '@mantine/core';
import { Link } from '@tanstack/react-router';
import {
  Activity,
  AppWindow,
  Brain,
  Code,
  EllipsisVertical,
  FlaskConical,
  History,
  MessageSquare,
  Pencil,
  Play,
} from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useHasRole } from '../../app/session';
import { Dialog } from '../../ui/dialog';
import { ButtonLink, TextLink } from '../../ui/links';
import { LongText } from '../../ui/long-text';
import { Note } from '../../ui/states';
import { RelativeTime } from '../../ui/time';
import { asRunnable } from '../definitions/documents';
import { FromScripts } from '../editor/triggers/by-hand';
import { StopButton } from '../runs/controls';
import { StartDialog } from '../runs/start-dialog';
import type { AgentViewQuery } from './agent.generated';
import classes from './agent.module.css';
import { MemoryDialog } from './memory-dialog';
import type { RunRow } from './run-history';

export type Definition = AgentViewQuery['definition'];

export function About({ definition }: { definition: Definition }): ReactNode {
  const { description, version, trusted, trustedVersion, utility, updatedAt, author } = definition;
  const document = asRunnable(definition.document);
  const abilities = document.kind === 'agent' ? document : undefined;
  const facts: [string, ReactNode][] = [
    abilities && engineOf(abilities) === 'runs'
      ? ['Runtime', abilities.runtime]
      : ['Model', document.model ?? (abilities?.connection ? 'None' : 'The default')],
    ['Tools', abilities?.tools?.join(', ')],
    ['Co-agents', abilities?.agents?.join(', ')],
    ['Skills', abilities?.skills?.join(', ')],
    ['Knowledge', abilities?.knowledge?.join(', ')],
    [
      'Plugin',
      document.plugin && (
        <TextLink to="/plugins/$name/{-$tab}" params={{ name: document.plugin }}>
          {document.plugin}
        </TextLink>
      ),
    ],
    ['Variables', Object.keys(document.variables ?? {}).join(', ')],
    ['Author', author.name],
    [
      'Version',
      <>
        {version}, saved <RelativeTime at={updatedAt} />
      </>,
    ],
  ];
  return (
    <Stack gap="sm">
      {description && (
        <Text component="div" size="sm">
          <LongText text={description} limit={400} />
        </Text>
      )}
      <dl className={classes.facts}>
        {facts.map(
          ([label, value]) =>
            value && (
              <div key={label}>
                <dt>{label}</dt>
                <dd>{value}</dd>
              </div>
            ),
        )}
      </dl>
      {utility && <Note tone="neutral">Only other agents and workflows start it.</Note>}
      {!trusted && trustedVersion !== null && (
        <Note tone="attention">
          Triggers and callers keep to version {trustedVersion} until an admin trusts version {version}.
        </Note>
      )}
    </Stack>
  );
}

interface ActionsProps {
  definition: Definition;
  /** The one that Stop stops. */
  run: RunRow | undefined;
  onStopped: () => void;
}

export function Actions({ definition, run, onStopped }: ActionsProps): ReactNode {
  const { kind, name, utility } = definition;
  const [dialog, setDialog] = useState<'start' | 'memory' | 'call'>();
  const close = (): void => setDialog(undefined);
  const starts = useHasRole('member') && !utility;
  const edits = useHasRole('builder');
  const base = kind === 'agent' ? '/agents/$name' : '/workflows/$name';
  const hasSteps = Boolean(asRunnable(definition.document).steps?.length);
  return (
    <div className={classes.actions}>
      {starts && (
        <Button leftSection={<Play />} onClick={() => setDialog('start')}>
          Run
        </Button>
      )}
      {run && !hasEnded(run.status) && <StopButton key={run.id} run={run} onStopped={onStopped} />}
      <Group gap={6} wrap="nowrap">
        {starts && (
          <ButtonLink to="/chat/$name" params={{ name }} variant="default" leftSection={<MessageSquare />}>
            Chat
          </ButtonLink>
        )}
        {edits && (
          <ButtonLink to={`${base}/edit`} params={{ name }} variant="default" leftSection={<Pencil />}>
            Edit
          </ButtonLink>
        )}
        <Menu position="bottom-end" width={220}>
          <Menu.Target>
            <ActionIcon variant="default" size={36} aria-label="More actions">
              <EllipsisVertical />
            </ActionIcon>
          </Menu.Target>
          <Menu.Dropdown>
            <Menu.Item leftSection={<Brain />} disabled={!hasSteps} onClick={() => setDialog('memory')}>
              View memory
              {!hasSteps && <Text size="xs">Only an agent with steps has one</Text>}
            </Menu.Item>
            <Menu.Item
              leftSection={<History />}
              renderRoot={(props) => <Link to={`${base}/history`} params={{ name }} {...props} />}
            >
              Version history
            </Menu.Item>
            <Menu.Item
              leftSection={<Activity />}
              renderRoot={(props) => <Link to="/runs" search={{ of: name }} {...props} />}
            >
              Filter its runs
            </Menu.Item>
            <Menu.Item
              leftSection={<FlaskConical />}
              renderRoot={(props) => <Link to="/evaluations" search={{ target: name }} {...props} />}
            >
              Evaluations
            </Menu.Item>
            {!utility && (
              <>
                <Menu.Item
                  leftSection={<AppWindow />}
                  renderRoot={(props) => <Link to="/embeds" search={{ target: name }} {...props} />}
                >
                  Embeds
                </Menu.Item>
                <Menu.Item leftSection={<Code />} onClick={() => setDialog('call')}>
                  Call it from code
                </Menu.Item>
              </>
            )}
          </Menu.Dropdown>
        </Menu>
      </Group>
      {dialog === 'start' && <StartDialog name={name} onClose={close} />}
      {dialog === 'call' && (
        <Dialog title={`Call ${name}`} size={760} onClose={close}>
          <FromScripts draft={asRunnable(definition.document)} />
        </Dialog>
      )}
      {dialog === 'memory' && <MemoryDialog definition={definition} onClose={close} />}
    </div>
  );
}
