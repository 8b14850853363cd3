import {
  type EvaluationDefinition,
  type Json,
  nameOfScorer,
  type Scorer,
  SCORER_TYPES,
  scorersOf,
  type ScorerType,
} from '@forge/domain';
import { Group, NativeSelect, Paper, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { NumberInput } from '../../../ui/number-input';
import { CheckField, ProseField, TextField, useProblem } from '../../editor/fields/basic';
import { AddButton, RemoveButton } from '../../editor/fields/rows';
import { ToolsField } from '../../editor/fields/tools';
import type { Slot } from '../../editor/slot';
import { ValueText } from '../../library/value-text';

const LABELS: Record<ScorerType, string> = {
  exact: 'Is exactly the expected output',
  contains: 'Contains the expected output',
  schema: 'Fits a JSON Schema',
  expression: 'A CEL expression holds',
  tools: 'Calls these tools',
  judge: 'A model judges it by a rubric',
  retrieval: 'Finds the source passage',
  groundedness: 'A model finds it grounded in its passages',
};

/** With a name of its own, where another has its type's. */
function scorerOf(type: ScorerType, others: Scorer[]): Scorer {
  const taken = others.map(nameOfScorer);
  let name: string = type;
  for (let count = 2; taken.includes(name); count++) name = `${type}-${count}`;
  return { type, ...(name !== type && { name }) };
}

export function Scorers({ slot }: { slot: Slot<EvaluationDefinition> }): ReactNode {
  const scorers = scorersOf(slot.value);
  const list = slot.at('scorers').holding(scorers);
  return (
    <Stack gap="xs">
      {scorers.map((scorer, index) => (
        <ScorerFields
          key={index}
          slot={list.at(index).holding(scorer)}
          others={scorers.toSpliced(index, 1)}
          onRemove={scorers.length > 1 ? () => list.set(scorers.toSpliced(index, 1)) : undefined}
        />
      ))}
      <AddButton onClick={() => list.set([...scorers, scorerOf('judge', scorers)])}>Add scorer</AddButton>
    </Stack>
  );
}

function ScorerFields({
  slot,
  others,
  onRemove,
}: {
  slot: Slot<Scorer>;
  others: Scorer[];
  onRemove?: () => void;
}): ReactNode {
  const { type, threshold } = slot.value;
  const name = nameOfScorer(slot.value);
  return (
    <Paper withBorder p="sm" role="group" aria-label={`Scorer ${name}`}>
      <Stack gap="xs">
        <Group gap="xs" align="end">
          <NativeSelect
            label="Check"
            flex="1 1 16rem"
            data={SCORER_TYPES.map((value) => ({ value, label: LABELS[value] }))}
            value={type}
            onChange={({ target }) =>
              slot.set({
                ...scorerOf(target.value as ScorerType, others),
                ...(threshold !== undefined && { threshold }),
              })
            }
          />
          <NumberInput
            label="Share that must pass"
            w={170}
            rightSection="%"
            allowDecimal
            placeholder="100"
            value={typeof threshold === 'number' ? Math.round(threshold * 1e8) / 1e6 : threshold}
            onChange={(share) =>
              slot
                .at('threshold')
                .set(typeof share === 'number' ? share / 100 : ((share || undefined) as number | undefined))
            }
            error={useProblem([...slot.path, 'threshold'])}
          />
          {onRemove && <RemoveButton what={`scorer ${name}`} onClick={onRemove} />}
        </Group>
        {(type === 'exact' || type === 'contains') && (
          <CheckField slot={slot.at('ignoreCase')} usual={false} label="Ignore letter case" />
        )}
        {type === 'schema' && (
          <ValueText
            slot={slot.at('schema').holding<Json | undefined>(slot.value.schema)}
            label="JSON Schema"
            minRows={3}
          />
        )}
        {type === 'expression' && (
          <TextField
            slot={slot.at('expression')}
            label="Expression"
            description="It can read output, expected, input and vars."
            placeholder="output.total > 0"
          />
        )}
        {type === 'tools' && (
          <ToolsField
            slot={slot.at('tools').pruned()}
            label="Tools"
            description="A case's own list comes first."
          />
        )}
        {type === 'judge' && (
          <ProseField
            slot={slot.at('rubric')}
            label="Rubric"
            placeholder="It says what the expected output says"
          />
        )}
      </Stack>
    </Paper>
  );
}
