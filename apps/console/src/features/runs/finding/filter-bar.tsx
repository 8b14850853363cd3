import { type FilterParams, LABEL_PARAM, RUN_STATUSES, type RunTrigger } from '@forge/domain';
import { Button, Group, Select } from '@mantine/core';
import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { SearchBox, useSetFilters } from '../../../ui/filters';
import { STATUSES } from '../../../ui/status';
import { formatExact } from '../../../ui/time';
import { RunnablePicker } from '../../definitions/runnable-picker';
import { AddFilter } from './add-filter';
import { AGES, FILTER_NAMES, SWITCHES, TRIGGER_NAMES } from './words';

interface Choice {
  value: string;
  label: string;
  param: 'status' | 'failure';
}

const OF_FAILURES: Choice[] = [
  { param: 'failure', value: 'open', label: 'Open failures' },
  { param: 'failure', value: 'recovered', label: 'Recovered' },
];
const OF_RUNS: Choice[] = [
  ...RUN_STATUSES.map((value): Choice => ({ param: 'status', value, label: STATUSES[value].label })),
  ...OF_FAILURES,
];

function describe(name: string, value: string): string {
  if (name.startsWith(LABEL_PARAM)) return `${name.slice(LABEL_PARAM.length)}: ${value}`;
  const isExact =
    ['since', 'until'].includes(name) && /T.*Z$/.test(value) && !Number.isNaN(Date.parse(value));
  const trigger = name === 'trigger' ? TRIGGER_NAMES[value as RunTrigger] : undefined;
  const switched = value === 'true' ? SWITCHES[name] : undefined;
  return switched ?? `${FILTER_NAMES[name] ?? name}: ${isExact ? formatExact(value) : (trigger ?? value)}`;
}

/** Every filter of the address shows, in its own control or else as a button that removes it. */
export function FilterBar({ params, ofFailures }: { params: FilterParams; ofFailures: boolean }): ReactNode {
  const setFilters = useSetFilters();
  const choices = ofFailures ? OF_FAILURES : OF_RUNS;
  const chosen = choices.find(({ param, value }) => params[param] === value);
  const age = params.since && Object.hasOwn(AGES, params.since) ? params.since : null;
  const inControls = ['q', 'of', chosen?.param, age && 'since'];
  const others = Object.entries(params).filter(([name]) => !inControls.includes(name));
  return (
    <>
      <Group gap="xs">
        <SearchBox label="Search inputs, outputs and errors" />
        <RunnablePicker
          aria-label="Agent or workflow"
          placeholder="Any agent or workflow"
          clearable
          w={200}
          value={params.of ?? null}
          onChange={(name) => setFilters({ of: name ?? undefined })}
        />
        <Select
          aria-label="Status"
          placeholder={ofFailures ? 'Any failure' : 'Any status'}
          clearable
          w={150}
          maxDropdownHeight={360}
          data={choices.map(({ value, label }) => ({ value, label }))}
          value={chosen?.value ?? null}
          onChange={(value) => {
            const param = choices.find((choice) => choice.value === value)?.param;
            setFilters({ status: undefined, failure: undefined, ...(param && value && { [param]: value }) });
          }}
        />
        <Select
          aria-label="Time"
          placeholder={(params.since ?? params.until) ? 'Chosen times' : 'Any time'}
          clearable
          w={150}
          data={Object.entries(AGES).map(([value, label]) => ({ value, label }))}
          value={age}
          onChange={(since) => setFilters({ since: since ?? undefined, until: undefined })}
        />
        <AddFilter params={params} />
      </Group>
      {others.length > 0 && (
        <Group gap={6} role="group" aria-label="More filters">
          {others.map(([name, value = '']) => (
            <Button
              key={name}
              variant="light"
              size="compact-sm"
              fz="xs"
              maw="100%"
              rightSection={<X />}
              aria-label={`Remove the filter ${describe(name, value)}`}
              onClick={() => setFilters({ [name]: undefined })}
            >
              {describe(name, value)}
            </Button>
          ))}
        </Group>
      )}
    </>
  );
}
