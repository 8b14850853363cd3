import type { AgentDefinition } from '@forge/domain';
import type { ComponentType } from 'react';
import type { Slot } from '../slot';

interface Engine {
  label: string;
  hint: string;
  /** The fields that only this engine has. */
  Form?: ComponentType<{ slot: Slot<AgentDefinition> }>;
}

export const ENGINES: Record<NonNullable<AgentDefinition['engine']>, Engine> = {
  completions: {
    label: 'Completions',
    hint: 'Forge calls the model and each tool itself, and records every call.',
  },
  runs: {
    label: 'Runs',
    hint: 'A runtime runs the agent as itself, with its own memory and tools.',
  },
};
