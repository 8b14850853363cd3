import { hasEnded } from '@forge/domain';
import { Button, Group, Menu, Text } from '@mantine/core';
import { Link } from '@tanstack/react-router';
import {
  Activity,
  AppWindow,
  Brain,
  Code,
  FlaskConical,
  History,
  MessageSquare,
  Pencil,
  Play,
  Rewind,
  Undo2,
} from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useHasRole } from '../../app/session';
import { MoreMenu } from '../../ui/action-menu';
import { Dialog } from '../../ui/dialog';
import { ButtonLink } from '../../ui/links';
import { asRunnable } from '../definitions/documents';
import { pathOf } from '../definitions/words';
import { FromScripts } from '../editor/triggers/by-hand';
import { RollBackDialog, useMayRollBack } from '../publishing/roll-back-dialog';
import { StartDialog } from '../runs/start-dialog';
import { StopButton } from '../runs/stop-button';
import { type Definition } from './about';
import classes from './agent.module.css';
import { MemoryDialog } from './memory-dialog';
import type { RunRow } from './run-history';

interface ActionsProps {
  definition: Definition;
  /** The one that Stop stops. */
  run: RunRow | undefined;
  onStopped: () => void;
  onChanged: () => void;
}

export function Actions({ definition, run, onStopped, onChanged }: ActionsProps): ReactNode {
  const { kind, name, utility, whyNotRun } = definition;
  const [dialog, setDialog] = useState<'start' | 'memory' | 'call' | 'rollBack'>();
  const close = (): void => setDialog(undefined);
  const starts = useHasRole('member') && !utility && !whyNotRun;
  const edits = useHasRole('builder');
  const mayRollBack = useMayRollBack(definition);
  const base = pathOf(kind);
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
        <MoreMenu>
          <Menu.Item
            leftSection={<Brain />}
            disabled={!hasSteps || definition.version === 0}
            onClick={() => setDialog('memory')}
          >
            View memory
            {!hasSteps && <Text size="xs">Only an agent with steps has one</Text>}
          </Menu.Item>
          <Menu.Item
            leftSection={<History />}
            renderRoot={(props) => <Link to={`${base}/history`} params={{ name }} {...props} />}
          >
            Version history
          </Menu.Item>
          {mayRollBack && (
            <Menu.Item leftSection={<Undo2 />} onClick={() => setDialog('rollBack')}>
              Roll back…
            </Menu.Item>
          )}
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
          <Menu.Item
            leftSection={<Rewind />}
            renderRoot={(props) => <Link to="/replays" search={{ target: name }} {...props} />}
          >
            Replays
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
        </MoreMenu>
      </Group>
      {dialog === 'start' && <StartDialog name={name} onClose={close} />}
      {dialog === 'call' && (
        <Dialog title={`Call ${name}`} size={760} onClose={close}>
          <FromScripts edited={asRunnable(definition.trustedDocument ?? definition.document)} />
        </Dialog>
      )}
      {dialog === 'rollBack' && <RollBackDialog of={definition} onDone={onChanged} onClose={close} />}
      {dialog === 'memory' && <MemoryDialog definition={definition} onClose={close} />}
    </div>
  );
}
