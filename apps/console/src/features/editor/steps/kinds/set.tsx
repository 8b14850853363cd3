import { Calculator } from 'lucide-react';
import { Entries, FieldGroup, Row } from '../../fields/rows';
import { TemplateField } from '../../fields/template-field';
import type { KindEditor } from './kind';

export const set: KindEditor<'set'> = {
  label: 'Compute',
  icon: Calculator,
  hint: 'Work out values with expressions',
  blank: { set: { value: '' } },
  summary: (step) =>
    Object.entries(step.set)
      .map(([name, value]) => `${name} = ${value}`)
      .join(', '),
  Form: ({ slot }) => (
    <FieldGroup label="Values">
      <Entries<string | number | boolean> slot={slot.at('set')} noun="value" blank="">
        {({ slot: entry, label, name, remove }) => (
          <Row name={name} actions={remove}>
            <TemplateField
              slot={entry.holding(String(entry.value))}
              name={label}
              language="expression"
              placeholder="An expression, such as vars.price * 1.2"
              keepEmpty
            />
          </Row>
        )}
      </Entries>
    </FieldGroup>
  ),
};
