import type { ComponentType } from 'react';
import type { Runnable } from '@forge/domain';
import type { Slot } from '../slot';
import type { Steps } from '../steps/use-steps';
import { Triggers } from '../triggers';
import type { Saving } from '../use-save';
import { General } from './general';
import { ModelAndEngine } from './model';
import { Workflow } from './workflow';

export interface WizardProps {
  slot: Slot<Runnable>;
  steps: Steps;
  saving: Saving;
}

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
  { key: 'workflow', label: 'Workflow', fields: ['steps'], Content: Workflow },
  { key: 'triggers', label: 'Triggers', fields: ['notify'], Content: Triggers },
];

export function wizardStepOf(field: string): WizardStep {
  const [root = ''] = field.split(/[.[]/, 1);
  return WIZARD.find(({ fields }) => fields.includes(root)) ?? WIZARD[0];
}
