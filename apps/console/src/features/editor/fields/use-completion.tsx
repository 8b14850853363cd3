import { type Path, spellRead } from '@forge/domain';
import { Combobox, Text, useCombobox } from '@mantine/core';
import { type ChangeEvent, type KeyboardEvent, type ReactNode, useId, useState } from 'react';
import { useEditing } from '../context';
import { type Completion, completionsOf } from './completions';
import classes from './fields.module.css';
import { readablesAt } from './readable';

interface Completer {
  /** For the text area. */
  props: {
    onKeyDown: (event: KeyboardEvent) => void;
    onBlur: () => void;
    onClick: () => void;
    'aria-activedescendant': string | undefined;
  };
  afterChange: (event: ChangeEvent<HTMLTextAreaElement>) => void;
  /** Hangs the list under the field. */
  around: (field: ReactNode) => ReactNode;
}

/** Offers functions and names while someone types an expression. */
export function useCompletion(path: Path, onChange: (text: string) => void): Completer {
  const editing = useEditing();
  const id = useId();
  const [offer, setOffer] = useState<{ field: HTMLTextAreaElement; options: Completion[]; index: number }>();
  const close = (): void => setOffer(undefined);
  const store = useCombobox({ opened: offer !== undefined, onOpenedChange: (open) => open || close() });

  function afterChange({ target: field, nativeEvent }: ChangeEvent<HTMLTextAreaElement>): void {
    const isTyped = (nativeEvent as InputEvent).data?.length === 1;
    if (!isTyped && !offer) return;
    const names = readablesAt(editing, path)
      .flatMap(([, items]) => items)
      .map(({ path, label }): [string, string] => [spellRead(path, 'expression'), label]);
    const options = completionsOf(field.value.slice(0, field.selectionStart), names);
    setOffer(options.length > 0 ? { field, options, index: 0 } : undefined);
  }

  function accept(index: number): void {
    const option = offer?.options[index];
    if (!offer || !option) return;
    const { field } = offer;
    field.setRangeText(option.text, field.selectionStart - option.replaces, field.selectionStart, 'end');
    onChange(field.value);
    close();
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (!offer) return;
    const { length } = offer.options;
    const step = { ArrowDown: 1, ArrowUp: length - 1 }[event.key];
    if (step !== undefined) setOffer({ ...offer, index: (offer.index + step) % length });
    else if (event.key === 'Enter') accept(offer.index);
    else if (event.key === 'Escape') close();
    else return /^(Arrow|Home|End)/.test(event.key) ? close() : undefined;
    event.preventDefault();
    event.stopPropagation();
  }

  const around = (field: ReactNode): ReactNode => (
    <Combobox
      store={store}
      onOptionSubmit={(index) => accept(Number(index))}
      keepMounted={false}
      portalProps={{ target: '#content' }}
    >
      <Combobox.DropdownTarget>
        <div>{field}</div>
      </Combobox.DropdownTarget>
      <Combobox.Dropdown>
        <Combobox.Options aria-label="Completions">
          {offer?.options.map(({ label, detail }, index) => (
            <Combobox.Option
              key={index}
              id={`${id}-${index}`}
              value={String(index)}
              selected={index === offer.index}
            >
              <span className={classes.code}>{label}</span>
              <Text span size="xs" ml="xs" c="inherit">
                {detail}
              </Text>
            </Combobox.Option>
          ))}
        </Combobox.Options>
      </Combobox.Dropdown>
    </Combobox>
  );

  const props = {
    onKeyDown,
    onBlur: close,
    onClick: close,
    'aria-activedescendant': offer && `${id}-${offer.index}`,
  };
  return { props, afterChange, around };
}
