import { followField, freshName, type Path } from '@forge/domain';
import { ActionIcon, Button, type ButtonProps, Stack, TextInput } from '@mantine/core';
import { type LucideIcon, Plus, X } from 'lucide-react';
import { type ComponentProps, type ReactNode, use, useState } from 'react';
import { EditingContext } from '../context';
import type { Slot } from '../slot';
import classes from './fields.module.css';

type ToolProps = ButtonProps & ComponentProps<'button'> & { icon: LucideIcon };

/** A quiet button, for toolbars and the ends of lists. */
export function ToolButton({ icon: Icon, ...props }: ToolProps): ReactNode {
  return <Button variant="subtle" color="gray" size="compact-sm" fz="xs" leftSection={<Icon />} {...props} />;
}

export function AddButton(props: { onClick: () => void; children: ReactNode }): ReactNode {
  return <ToolButton icon={Plus} w="fit-content" data-repeatable {...props} />;
}

export function RemoveButton({ what, onClick }: { what: string; onClick: () => void }): ReactNode {
  return (
    <ActionIcon variant="subtle" color="gray" aria-label={`Remove ${what}`} onClick={onClick}>
      <X />
    </ActionIcon>
  );
}

interface RowProps {
  name: ReactNode;
  actions?: ReactNode;
  /** Indented under the row. */
  below?: ReactNode;
  children: ReactNode;
}

/** A name beside its value. */
export function Row({ name, actions, below, children }: RowProps): ReactNode {
  return (
    <div className={classes.row}>
      <div className={classes.name}>{name}</div>
      <div className={classes.value}>{children}</div>
      <div className={classes.actions}>{actions}</div>
      {below && <div className={classes.below}>{below}</div>}
    </div>
  );
}

interface KeyProps {
  label: string;
  value: string;
  faultOf: (name: string) => string | undefined;
  onRename: (name: string) => void;
  /** It has just been added, so it takes the focus. */
  fresh?: boolean;
}

/** Renames when the focus leaves, so that a name is never lost to another that it passes on the way. */
export function KeyInput({ label, value, faultOf, onRename, fresh }: KeyProps): ReactNode {
  const [typed, setTyped] = useState<string>();
  const name = typed?.trim() ?? value;
  const fault = name === value ? undefined : faultOf(name);
  const commit = (): void => {
    if (fault) return;
    if (name !== value) onRename(name);
    setTyped(undefined);
  };
  return (
    <TextInput
      aria-label={label}
      autoComplete="off"
      spellCheck={false}
      autoFocus={fresh}
      onFocus={({ target }) => fresh && target.select()}
      classNames={{ input: classes.code }}
      value={typed ?? value}
      onChange={({ target }) => setTyped(target.value)}
      onBlur={commit}
      onKeyDown={({ key }) => key === 'Enter' && commit()}
      error={fault && `${fault} It is still "${value}".`}
    />
  );
}

export function keyFault(name: string, holder: object): string | undefined {
  if (name === '') return 'It needs a name.';
  return Object.hasOwn(holder, name) ? `"${name}" is already in use.` : undefined;
}

export function withKeyRenamed<T>(holder: Record<string, T>, from: string, to: string): Record<string, T> {
  return Object.fromEntries(Object.entries(holder).map(([key, value]) => [key === from ? to : key, value]));
}

/** Call it once a field of an output has its new name. `listedAt` is the mapping that has the field. */
export function useFollowField(listedAt: Path): (from: string, to: string) => void {
  const editing = use(EditingContext);
  return (from, to) => editing?.update((edited) => followField(edited, listedAt, from, to));
}

export interface Entry<T> {
  slot: Slot<T | undefined>;
  label: string;
  name: ReactNode;
  remove: ReactNode;
}

interface EntriesProps<T> {
  slot: Slot<Record<string, T> | undefined>;
  /** What one entry is, such as "header". */
  noun: string;
  blank: T;
  /** Keys that are drawn elsewhere. */
  except?: string[];
  children: (entry: Entry<T>) => ReactNode;
}

/** Rows that go by their place start afresh when one is removed, so that none inherits its neighbour's state. */
export function useRowKeys(): { keyOf: (index: number) => string; shift: () => void } {
  const [removals, setRemovals] = useState(0);
  return { keyOf: (index) => `${removals}/${index}`, shift: () => setRemovals(removals + 1) };
}

/** A mapping whose keys people choose. */
export function Entries<T>({ slot, noun, blank, except = [], children }: EntriesProps<T>): ReactNode {
  const [added, setAdded] = useState<string>();
  const { keyOf, shift } = useRowKeys();
  const follow = useFollowField(slot.path);
  const holder = slot.value ?? {};
  const keys = Object.keys(holder).filter((key) => !except.includes(key));
  const add = (): void => {
    const key = freshName('name', [...keys, ...except]);
    setAdded(key);
    slot.at(key).set(blank);
  };
  const remove = (key: string): void => {
    shift();
    slot.at(key).set(undefined);
  };
  return (
    <Stack gap="xs">
      {keys.map((key, index) => (
        <div key={keyOf(index)}>
          {children({
            slot: slot.at(key),
            label: key,
            name: (
              <KeyInput
                label={`Name of ${noun} ${index + 1}`}
                value={key}
                fresh={key === added}
                faultOf={(name) => keyFault(name, holder)}
                onRename={(name) => {
                  slot.set(withKeyRenamed(holder, key, name));
                  follow(key, name);
                }}
              />
            ),
            remove: <RemoveButton what={`${noun} ${key}`} onClick={() => remove(key)} />,
          })}
        </div>
      ))}
      <AddButton onClick={add}>Add {noun}</AddButton>
    </Stack>
  );
}

/** Fields side by side, or stacked where there is no room. */
export function Columns({ children }: { children: ReactNode }): ReactNode {
  return <div className={classes.columns}>{children}</div>;
}

/** Inputs under one caption. */
export function FieldGroup({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <Stack gap={6} role="group" aria-label={label}>
      <div className={classes.caption}>{label}</div>
      {children}
    </Stack>
  );
}
