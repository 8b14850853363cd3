import { Group, Stack } from '@mantine/core';
import { CircleCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatSpan } from '../../../ui/format';
import { Note } from '../../../ui/states';
import { StatusIcon } from '../../../ui/status';
import type { TestModelMutation } from './models.generated';

type Result = TestModelMutation['testModel'];
type Ability = NonNullable<Result['abilities']>[number];

const ABILITIES: Record<Ability['name'], string> = {
  streaming: 'Streaming',
  tools: 'Tool calls',
  structuredOutput: 'Structured output',
};

export function TestResult({ result: { error, abilities, durationMs } }: { result: Result }): ReactNode {
  if (error && !abilities?.some(({ worked }) => worked)) {
    return (
      <Note tone="bad" role="alert" title="The test failed">
        {error}
      </Note>
    );
  }
  const allWorked = (abilities ?? []).every(({ worked }) => worked);
  return (
    <Note
      tone={allWorked ? 'good' : 'attention'}
      role="status"
      icon={allWorked ? CircleCheck : undefined}
      title={`It answered in ${formatSpan(durationMs)}`}
    >
      <Stack gap={2}>
        {abilities?.map(({ name, worked, problem }) => (
          <Group key={name} gap={6} wrap="nowrap">
            <StatusIcon status={worked ? 'succeeded' : 'failed'} />
            <span>
              {ABILITIES[name]} {worked ? 'worked.' : `did not work. ${problem}`}
            </span>
          </Group>
        ))}
      </Stack>
    </Note>
  );
}
