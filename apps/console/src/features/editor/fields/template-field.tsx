import { mentionsIn, type Path, spellRead } from '@forge/domain';
import { ActionIcon, Group, Menu, Text, Textarea } from '@mantine/core';
import { Braces, Plus } from 'lucide-react';
import { Fragment, type ReactNode, useRef, useState } from 'react';
import { Tag } from '../../../ui/status';
import { useEditing } from '../context';
import { NewVariableDialog } from '../wizard/new-variable-dialog';
import { stepLabel } from '../words';
import { type FieldProps, setText, useProblem } from './basic';
import classes from './fields.module.css';
import { readablesAt } from './readable';
import { ToolButton } from './rows';

interface Props extends FieldProps<string> {
  /** For a field with no visible label. */
  name?: string;
  /** Default: template. */
  language?: 'template' | 'expression';
  keepEmpty?: boolean;
  /** Makes it a large field, with these beside "Insert variable". */
  toolbar?: ReactNode;
  error?: string;
}

/** Text that can read variables and other steps, which a menu inserts at the cursor. */
export function TemplateField(props: Props): ReactNode {
  const { slot, name, language = 'template', keepEmpty = props.required, toolbar, error, ...rest } = props;
  const input = useRef<HTMLTextAreaElement>(null);
  const [isAdding, setAdding] = useState(false);
  // After an insertion the cursor stays in the field, and does not go back to the menu's button.
  const [hasInserted, setInserted] = useState(false);
  const text = slot.value ?? '';

  function insert(path: string[]): void {
    const spelt = spellRead(path, language);
    const field = input.current;
    if (!field) return;
    const untouched = field.dataset.visited === undefined;
    const [start, end] = untouched ? [text.length, text.length] : [field.selectionStart, field.selectionEnd];
    field.setRangeText(language === 'template' ? `{{${spelt}}}` : spelt, start, end, 'end');
    slot.set(field.value);
    setInserted(true);
    field.focus();
  }

  const menu = (target: ReactNode): ReactNode => (
    <Menu
      position={toolbar ? 'bottom-start' : 'bottom-end'}
      returnFocus={!hasInserted}
      onOpen={() => setInserted(false)}
      withinPortal
      portalProps={{ target: '#content' }}
    >
      <Menu.Target>{target}</Menu.Target>
      <Menu.Dropdown className={classes.menu} tabIndex={0}>
        <Menu.Item leftSection={<Plus />} onClick={() => setAdding(true)}>
          New variable…
        </Menu.Item>
        <Readables path={slot.path} onPick={insert} />
      </Menu.Dropdown>
    </Menu>
  );
  const problem = useProblem(slot.path);
  return (
    <div>
      <Textarea
        ref={input}
        autosize
        minRows={toolbar ? 4 : 1}
        maxRows={toolbar ? 24 : 8}
        aria-label={name}
        spellCheck={language === 'template'}
        classNames={{ input: language === 'expression' ? classes.code : undefined }}
        value={text}
        onChange={({ target }) => setText(slot, target.value, keepEmpty)}
        onFocus={({ target }) => (target.dataset.visited = '')}
        error={problem ?? error}
        rightSection={
          !toolbar &&
          menu(
            <ActionIcon variant="subtle" color="gray" aria-label={`Insert variable in ${name ?? rest.label}`}>
              <Braces />
            </ActionIcon>,
          )
        }
        inputContainer={(field) => (
          <>
            {toolbar && (
              <div className={classes.toolbar}>
                {menu(<ToolButton icon={Braces}>Insert variable</ToolButton>)}
                {toolbar}
              </div>
            )}
            {field}
          </>
        )}
        {...rest}
      />
      <StepsRead text={text} language={language} />
      {isAdding && (
        <NewVariableDialog
          onBeforeAdding={(variable) => insert(['vars', variable])}
          onClose={() => setAdding(false)}
        />
      )}
    </div>
  );
}

function Readables({ path, onPick }: { path: Path; onPick: (path: string[]) => void }): ReactNode {
  return readablesAt(useEditing().draft, path).map(([heading, items]) => (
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
function StepsRead({ text, language }: { text: string; language: 'template' | 'expression' }): ReactNode {
  const { steps = [] } = useEditing().draft;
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
