import { flatSteps, mentionsIn, type Notation, type Path } from '@forge/domain';
import { Group, Menu, Text } from '@mantine/core';
import { Plus } from 'lucide-react';
import { Fragment, type ReactNode, useState } from 'react';
import { Tag } from '../../../ui/status';
import { useEditing } from '../context';
import { NewVariableDialog } from '../wizard/new-variable-dialog';
import { stepLabel } from '../words';
import classes from './fields.module.css';
import { readablesAt } from './readable';

interface Props {
  /** Of the field. */
  path: Path;
  position: 'bottom-start' | 'bottom-end';
  onPick: (path: string[]) => void;
  /** The button. */
  children: ReactNode;
}

/** What a field can read, to insert at its cursor. */
export function VariableMenu({ path, position, onPick, children }: Props): ReactNode {
  const [isAdding, setAdding] = useState(false);
  // After an insertion the cursor stays in the field, and does not go back to the menu's button.
  const [hasInserted, setInserted] = useState(false);
  function insert(picked: string[]): void {
    setInserted(true);
    onPick(picked);
  }
  return (
    <>
      <Menu
        position={position}
        returnFocus={!hasInserted}
        onOpen={() => setInserted(false)}
        withinPortal
        portalProps={{ target: '#content' }}
      >
        <Menu.Target>{children}</Menu.Target>
        <Menu.Dropdown className={classes.menu} tabIndex={0}>
          <Menu.Item leftSection={<Plus />} onClick={() => setAdding(true)}>
            New variable…
          </Menu.Item>
          <Readables path={path} onPick={insert} />
        </Menu.Dropdown>
      </Menu>
      {isAdding && (
        <NewVariableDialog
          onBeforeAdding={(variable) => insert(['vars', variable])}
          onClose={() => setAdding(false)}
        />
      )}
    </>
  );
}

function Readables({ path, onPick }: { path: Path; onPick: (path: string[]) => void }): ReactNode {
  return readablesAt(useEditing(), path).map(([heading, items]) => (
    <Fragment key={heading}>
      <Menu.Label>{heading}</Menu.Label>
      {items.map((item) => (
        <Menu.Item
          key={item.path.join('.')}
          py={4}
          pl={item.nested ? 'xl' : undefined}
          onClick={() => onPick(item.path)}
        >
          {item.label}
        </Menu.Item>
      ))}
    </Fragment>
  ));
}

/** The text names steps by id, so this gives their numbers. */
export function StepsRead({ text, language }: { text: string; language: Notation }): ReactNode {
  const steps = flatSteps(useEditing().edited);
  const read = new Set(
    mentionsIn(text, language).map(({ name, key }) => (name === 'steps' || name === 'approvals') && key),
  );
  const known = steps.filter(({ id }) => read.has(id));
  if (known.length === 0) return null;
  return (
    <Group gap={6} mt={6} style={{ overflow: 'hidden' }}>
      <Text size="xs" c="dimmed">
        Reads
      </Text>
      {known.map(({ id }) => (
        <Tag key={id}>{stepLabel(steps, id)}</Tag>
      ))}
    </Group>
  );
}
