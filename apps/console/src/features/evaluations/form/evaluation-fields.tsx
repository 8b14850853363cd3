import { type EvaluationDefinition, formatDuration, type Json, LIMITS } from '@forge/domain';
import { Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { Section } from '../../../ui/page';
import { CheckField, ChoiceField, DurationField, NumberField, ProseField } from '../../editor/fields/basic';
import { Naming } from '../../editor/fields/identity';
import { ModelField, NameField } from '../../editor/fields/pickers';
import { Columns, Entries, FieldGroup, Row } from '../../editor/fields/rows';
import type { FieldsProps } from '../../library/form';
import { Cases } from './cases';
import { Scorers } from './scorers';
import { ValueText } from '../../library/value-text';

export function EvaluationFields({ slot, savedAs }: FieldsProps<EvaluationDefinition>): ReactNode {
  const { target, sideEffects } = slot.value;
  return (
    <>
      <Stack gap="sm">
        <Naming slot={slot} savedAs={savedAs} example="Support checks" />
        <ProseField slot={slot.at('description')} label="Description" placeholder="What it guards against" />
        <Columns>
          <NameField
            kinds={['agent', 'workflow']}
            slot={slot.at('target')}
            label="Agent or workflow"
            placeholder="Choose what it runs"
          />
          <NameField
            kinds={['collection']}
            slot={slot.at('goldenSet')}
            label="Golden set"
            placeholder="None"
          />
        </Columns>
      </Stack>
      <Section title="Cases" description="A golden set's accepted items follow these.">
        {target ? <Cases slot={slot} /> : 'Choose an agent or a workflow first.'}
      </Section>
      <Section
        title="Scorers"
        description="It passes when each scorer's share of the cases does. A case that errs passes none."
      >
        <Scorers slot={slot} />
      </Section>
      <Section title="Running" description="It writes no memory, and asks nobody for an approval.">
        <Stack gap="sm">
          <Columns>
            <ModelField slot={slot.at('judge')} label="Judge" placeholder="The default" />
            <NumberField
              slot={slot.at('spendUsd')}
              label="Spend cap in USD"
              placeholder="No cap"
              allowDecimal
            />
            <NumberField
              slot={slot.at('concurrency')}
              label="Cases at once"
              placeholder={String(LIMITS.defaultConcurrency)}
            />
            <DurationField
              slot={slot.at('timeout')}
              label="Time for a case"
              placeholder={formatDuration(LIMITS.defaultCaseMs)}
            />
          </Columns>
          <CheckField
            slot={slot.at('sideEffects')}
            usual={false}
            label="Really make the calls that change things"
            description="Whatever needs an approval is then rejected."
          />
          {!sideEffects && (
            <>
              <ChoiceField
                slot={slot.at('approvals')}
                label="A step that asks for approval"
                usual="approve"
                choices={[
                  ['approve', 'Goes on as if approved'],
                  ['reject', 'Is rejected'],
                ]}
              />
              <FieldGroup label="What a call that is not made returns, by its tool's name or its step's id">
                <Entries<Json> slot={slot.at('stubs').pruned()} noun="stub" blank="">
                  {({ slot: stub, label, name, remove }) => (
                    <Row name={name} actions={remove}>
                      <ValueText slot={stub} aria-label={`Result of ${label}`} required />
                    </Row>
                  )}
                </Entries>
              </FieldGroup>
            </>
          )}
        </Stack>
      </Section>
    </>
  );
}
