import { useQuery } from '@apollo/client/react';
import { Combobox, Group, Text, TextInput, useCombobox } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { useNavigate } from '@tanstack/react-router';
import { Search } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { SECTIONS, useEntries } from '../../app/navigation';
import { Dialog } from '../../ui/dialog';
import { ErrorNote } from '../../ui/states';
import { PaletteDocument } from './palette.generated';
import { matchingPages, placesFound } from './places';

const TYPING_PAUSE_MS = 150;
const MANUAL = { to: '/manual', label: 'Manual', about: 'Help, guides and documentation' };

export function Palette({ onClose }: { onClose: () => void }): ReactNode {
  const navigate = useNavigate();
  const [typed, setTyped] = useState('');
  const text = typed.trim();
  const [search] = useDebouncedValue(text, TYPING_PAUSE_MS);
  const { data, error } = useQuery(PaletteDocument, {
    variables: { search },
    skip: !search,
    fetchPolicy: 'no-cache',
  });
  // What an earlier text found is not shown, so that Enter never opens it.
  const found = search === text && data ? placesFound(data) : undefined;
  const groups = Object.entries({
    Pages: matchingPages([...useEntries(), ...SECTIONS, MANUAL], text),
    ...found,
  }).filter(([, places]) => places.length > 0);
  const places = groups.flatMap(([, each]) => each);
  const store = useCombobox({ opened: true });
  const { selectFirstOption } = store;
  const firstId = places[0]?.id;
  useEffect(() => void selectFirstOption(), [selectFirstOption, firstId, text]);

  function open(id: string): void {
    onClose();
    void navigate({ to: places.find((place) => place.id === id)?.path });
  }

  return (
    <Dialog title="Search" size={600} onClose={onClose}>
      <Combobox store={store} onOptionSubmit={open}>
        <Combobox.EventsTarget withExpandedAttribute>
          <TextInput
            aria-label="Search for"
            placeholder="A page, a definition, an issue or a run"
            leftSection={<Search />}
            maxLength={200}
            data-autofocus
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
            // The dialog leaves Escape to a list that is open, and this one always is.
            onKeyDown={({ key }) => key === 'Escape' && onClose()}
          />
        </Combobox.EventsTarget>
        <Combobox.Options aria-label="Found" tabIndex={0} mt="xs" mah="50dvh" style={{ overflowY: 'auto' }}>
          {groups.map(([heading, each]) => (
            <Combobox.Group key={heading} label={heading}>
              {each.map(({ id, label, hint }) => (
                <Combobox.Option key={id} value={id}>
                  <Group justify="space-between" wrap="nowrap" gap="sm">
                    <Text span size="sm" truncate>
                      {label}
                    </Text>
                    <Text span size="xs" flex="none">
                      {hint}
                    </Text>
                  </Group>
                </Combobox.Option>
              ))}
            </Combobox.Group>
          ))}
        </Combobox.Options>
      </Combobox>
      <ErrorNote error={error} />
      <Text size="sm" c="dimmed" role="status">
        {places.length === 0 && !error && (found ? 'Nothing matches.' : 'Searching…')}
      </Text>
    </Dialog>
  );
}
