import { Select, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { useLoad } from '../../../api/query';
import { Section } from '../../../ui/page';
import { takingTyped, usePickerSearch } from '../../../ui/picker-search';
import { EditorMembersDocument } from '../../editor/editor.generated';
import { ROLE_CHOICES } from '../../editor/fields/pickers';

/** Who takes each stranger's place, by the stranger's email address. */
export type Chosen = Record<string, string>;

interface Props {
  strangers: string[];
  chosen: Chosen;
  onChange: (chosen: Chosen) => void;
}

export function StandIns({ strangers, chosen, onChange }: Props): ReactNode {
  const people = [
    ...new Set([
      ...strangers.filter((each) => !Object.values(chosen).includes(each)),
      ...Object.keys(chosen),
    ]),
  ].sort();
  if (people.length === 0) return null;
  return (
    <Section
      title="People who are not in this workspace"
      description="Choose who takes their place, or invite them and check again. An approver’s place can also go to a role."
    >
      <Stack gap="xs">
        {people.map((person) => (
          <StandIn
            key={person}
            person={person}
            value={chosen[person]}
            onChange={(to) => onChange({ ...chosen, [person]: to })}
          />
        ))}
      </Stack>
    </Section>
  );
}

function StandIn(props: {
  person: string;
  value: string | undefined;
  onChange: (to: string) => void;
}): ReactNode {
  const { person, value, onChange } = props;
  const role = ROLE_CHOICES.find((each) => each.value === value);
  const [search, onSearchChange] = usePickerSearch(role?.label ?? value);
  const { data } = useLoad(EditorMembersDocument, { search });
  const found = data?.members.nodes.flatMap(({ user }) => user.email ?? []) ?? [];
  const emails = [...new Set(value && !role ? [value, ...found] : found)];
  return (
    <Select
      label={`In place of ${person}`}
      placeholder="Search members"
      searchable
      maxLength={200}
      allowDeselect={false}
      nothingFoundMessage="Nothing matches"
      data={[...emails, ...ROLE_CHOICES]}
      value={value ?? null}
      onChange={(to) => to && onChange(to)}
      onSearchChange={onSearchChange}
      onBlur={takingTyped(emails, value, onChange)}
    />
  );
}
