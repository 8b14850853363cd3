import { DEFAULT_RUN_NEWS, type Listener, RUN_NEWS, type RunNews } from '@forge/domain';
import { Checkbox, Group, Select, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { useLoad } from '../../api/query';
import { usePickerSearch } from '../../ui/picker-search';
import { EditorMembersDocument, EditorNamesDocument } from '../editor/editor.generated';
import { RemoveButton } from '../editor/fields/rows';

const WHEN: Record<RunNews, string> = { failed: 'Fails', waiting: 'Waits', finished: 'Finishes' };

interface Props {
  value: Listener[];
  onChange: (listeners: Listener[]) => void;
  description: string;
  error?: string;
}

/** Who hears when a run fails, waits or finishes. */
export function NotifyList({ value, onChange, description, error }: Props): ReactNode {
  const [search, setTyped, typed] = usePickerSearch();
  const members = useLoad(EditorMembersDocument, { search }).data?.members.nodes ?? [];
  const channels = useLoad(EditorNamesDocument, { kinds: ['channel'], search }).data?.definitions.nodes ?? [];
  const unlisted = (names: string[]): string[] =>
    names.filter((name) => !value.some(({ to }) => to === name));
  return (
    <Stack gap={6}>
      <Select
        label="Who hears of its runs"
        description={description}
        placeholder="Add a person or a channel"
        searchable
        maxLength={200}
        nothingFoundMessage="Nothing matches"
        data={[
          { group: 'Channels', items: unlisted(channels.map(({ name }) => name)) },
          { group: 'People', items: unlisted(members.flatMap(({ user }) => user.email ?? [])) },
        ]}
        filter={({ options }) => options}
        value={null}
        searchValue={typed}
        onSearchChange={setTyped}
        onChange={(to) => to && onChange([...value, { to }])}
        error={error}
      />
      {value.map(({ to, on = DEFAULT_RUN_NEWS }, index) => (
        <Group key={index} gap="sm" role="group" aria-label={to}>
          <Text size="sm" truncate flex={1} miw={120}>
            {to}
          </Text>
          {RUN_NEWS.map((news) => (
            <Checkbox
              key={news}
              label={WHEN[news]}
              checked={on.includes(news)}
              onChange={({ target }) => {
                const next = RUN_NEWS.filter((each) => (each === news ? target.checked : on.includes(each)));
                if (next.length > 0) onChange(value.with(index, { to, on: next }));
              }}
            />
          ))}
          <RemoveButton what={to} onClick={() => onChange(value.toSpliced(index, 1))} />
        </Group>
      ))}
    </Stack>
  );
}
