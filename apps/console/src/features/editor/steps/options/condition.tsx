import { Split } from 'lucide-react';
import { TemplateField } from '../../fields/template-field';
import type { StepOption } from './option';

export const condition: StepOption = {
  title: 'Only if',
  icon: Split,
  fields: ['if'],
  menu: 'Flow control',
  ways: [{ label: 'Run only if…', add: (step) => step.if === undefined && { if: '' } }],
  Form: ({ slot }) => (
    <TemplateField
      slot={slot.at('if')}
      name="Run only if"
      language="expression"
      placeholder="vars.amount > 100. When this is false, the step is skipped"
      keepEmpty
    />
  ),
};
