import type { ComponentType } from 'react';
import { Triggers } from '../triggers';
import { General } from './general';
import { ModelAndEngine } from './model';
import type { WizardProps } from './props';
import { Workflow } from './workflow';

interface WizardStep {
  /** In the URL. */
  key: string;
  label: string;
  /** The fields whose problems it shows. The first step has the rest. */
  fields: string[];
  Content: ComponentType<WizardProps>;
}

export const WIZARD: [WizardStep, ...WizardStep[]] = [
  { key: 'general', label: 'General', fields: [], Content: General },
  {
    key: 'model',
    label: 'Model',
    fields: [
      'model',
      'engine',
      'runtime',
      'connection',
      'webhookUrl',
      'webhookSecret',
      'webhookRepeatable',
      'tools',
      'agents',
      'skills',
      'knowledge',
    ],
    Content: ModelAndEngine,
  },
  { key: 'workflow', label: 'Workflow', fields: ['steps', 'finally'], Content: Workflow },
  { key: 'triggers', label: 'Triggers', fields: ['notify'], Content: Triggers },
];

export function wizardStepOf(field: string): WizardStep {
  const [root = ''] = field.split(/[.[]/, 1);
  return WIZARD.find(({ fields }) => fields.includes(root)) ?? WIZARD[0];
}
