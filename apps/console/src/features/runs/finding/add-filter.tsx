import { filterOfParams, type FilterParams, LABEL_PARAM, LIMITS, messageOf } from '@forge/domain';
import { Button, NativeSelect, Popover, Stack, TextInput } from '@mantine/core';
import { ListFilter } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useSetFilters } from '../../../ui/filters';
import { FILTER_NAMES, TRIGGER_NAMES } from './words';

const FIELDS = ['label', 'error', 'step', 'trigger', 'version', 'since', 'until'];
const EXAMPLES: Record<string, string> = {
  label: '1001',
  error: 'http_error',
  step: 'The step’s id',
  version: '3',
};

function FilterForm({ params, onAdded }: { params: FilterParams; onAdded: () => void }): ReactNode {
  const [field, setField] = useState('label');
  const [name, setName] = useState('');
  const [value, setValue] = useState('');
  const [problem, setProblem] = useState<string>();
  const setFilters = useSetFilters();
  const isTime = field === 'since' || field === 'until';

  function add(): void {
    try {
      // The picker gives this browser's time, and the address must mean the same to a colleague elsewhere.
      const text = isTime ? new Date(value).toISOString() : value.trim();
      const added = { [field === 'label' ? LABEL_PARAM + name.trim() : field]: text };
      filterOfParams({ ...params, ...added });
      setFilters(added);
      onAdded();
    } catch (error) {
      setProblem(messageOf(error));
    }
  }

  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        add();
      }}
    >
      <Stack gap="xs">
        <NativeSelect
          label="Filter by"
          data={FIELDS.map((each) => ({ value: each, label: FILTER_NAMES[each] ?? each }))}
          value={field}
          onChange={({ target }) => {
            setField(target.value);
            setValue(target.value === 'trigger' ? 'manual' : '');
            setProblem(undefined);
          }}
        />
        {field === 'label' && (
          <TextInput
            label="Name"
            placeholder="order"
            required
            withAsterisk={false}
            value={name}
            onChange={({ target }) => setName(target.value)}
          />
        )}
        {field === 'trigger' ? (
          <NativeSelect
            label="Value"
            data={Object.entries(TRIGGER_NAMES).map(([each, label]) => ({ value: each, label }))}
            value={value}
            onChange={({ target }) => setValue(target.value)}
          />
        ) : (
          <TextInput
            label="Value"
            type={isTime ? 'datetime-local' : 'text'}
            placeholder={EXAMPLES[field]}
            maxLength={LIMITS.labelValueChars}
            required
            withAsterisk={false}
            error={problem}
            value={value}
            onChange={({ target }) => setValue(target.value)}
          />
        )}
        <Button type="submit">Apply</Button>
      </Stack>
    </form>
  );
}

/** The filters that have no control of their own. */
export function AddFilter({ params }: { params: FilterParams }): ReactNode {
  const [opened, setOpened] = useState(false);
  return (
    <Popover
      opened={opened}
      onChange={setOpened}
      position="bottom-start"
      width={280}
      shadow="md"
      trapFocus
      returnFocus
    >
      <Popover.Target>
        <Button variant="default" leftSection={<ListFilter />} onClick={() => setOpened(!opened)}>
          Add filter
        </Button>
      </Popover.Target>
      <Popover.Dropdown>
        <FilterForm params={params} onAdded={() => setOpened(false)} />
      </Popover.Dropdown>
    </Popover>
  );
}
