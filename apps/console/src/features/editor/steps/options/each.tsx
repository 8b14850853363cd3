import { hasPlaceholder, LIMITS } from '@forge/domain';
import { NativeSelect } from '@mantine/core';
import { Layers } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { ChoiceField, NumberField, OwnProblems } from '../../fields/basic';
import { Columns } from '../../fields/rows';
import { TemplateField } from '../../fields/template-field';
import { ValueList } from '../../fields/value-field';
import type { StepOption } from './option';

const SOURCES = [
  { value: 'template', label: 'A variable or a step' },
  { value: 'expression', label: 'An expression' },
  { value: 'list', label: 'A fixed list' },
];

export const each: StepOption = {
  title: 'For each item',
  icon: Layers,
  fields: ['each', 'concurrency', 'onItemError'],
  menu: 'Flow control',
  ways: [{ label: 'Repeat for each item of a list', add: (step) => step.each === undefined && { each: '' } }],
  Form: function EachForm({ slot }): ReactNode {
    const place = slot.at('each');
    const { value = '' } = place;
    const [language, setLanguage] = useState<'template' | 'expression'>(
      typeof value === 'string' && value && !hasPlaceholder(value) ? 'expression' : 'template',
    );
    const choose = (source: string): void => {
      setLanguage(source === 'expression' ? 'expression' : 'template');
      place.set(source === 'list' ? [''] : '');
    };
    return (
      <>
        <Columns>
          <NativeSelect
            label="Items come from"
            data={SOURCES}
            value={Array.isArray(value) ? 'list' : language}
            onChange={({ target }) => choose(target.value)}
          />
          <NumberField
            slot={slot.at('concurrency')}
            label="At a time"
            placeholder={String(LIMITS.defaultConcurrency)}
          />
          <ChoiceField
            slot={slot.at('onItemError')}
            label="If an item fails"
            usual="fail"
            choices={[
              ['fail', 'Fail the step'],
              ['continue', 'Go on with the rest'],
            ]}
          />
        </Columns>
        {Array.isArray(value) ? (
          <>
            <ValueList slot={place.holding(value)} label="Item" />
            <OwnProblems path={place.path} />
          </>
        ) : (
          <TemplateField
            slot={place.holding(value)}
            name="The list"
            language={language}
            placeholder="Insert the variable that holds the list"
            keepEmpty
          />
        )}
      </>
    );
  },
};
