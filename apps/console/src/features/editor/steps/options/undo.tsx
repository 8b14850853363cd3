import { kindOfUnchecked, objectOf, type Step, type StepKind, withValue } from '@forge/domain';
import { Checkbox, NativeSelect, Text } from '@mantine/core';
import { Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { OwnProblems } from '../../fields/basic';
import type { Slot } from '../../slot';
import { call } from '../kinds/call';
import { http } from '../kinds/http';
import type { KindEditor } from '../kinds/kind';
import { mail } from '../kinds/mail';
import { notify } from '../kinds/notify';
import { sql } from '../kinds/sql';
import { tool } from '../kinds/tool';
import type { StepOption } from './option';

const ACTIONS: Partial<Record<StepKind, KindEditor>> = { tool, http, sql, call, notify, mail };

/** What an undo keeps when it becomes another kind of action. */
const OPTIONS = ['description', 'if', 'approval', 'retry', 'timeout'];

function UndoForm({ slot }: { slot: Slot<Step> }): ReactNode {
  const written = slot.value.undo ?? {};
  const place = slot.at('undo').holding(written as Step);
  const kind = kindOfUnchecked(written);
  const editor = kind && ACTIONS[kind];
  const kept = Object.fromEntries(Object.entries(written).filter(([key]) => OPTIONS.includes(key)));
  return (
    <>
      <Text size="xs" c="dimmed">
        Done once if the run fails or is rejected after this step has succeeded. It can read this step’s
        output.
      </Text>
      <NativeSelect
        label="Undo it by"
        data={[
          ...(editor ? [] : [{ value: '', label: 'An action that only the YAML view shows' }]),
          ...Object.entries(ACTIONS).map(([value, { label }]) => ({ value, label })),
        ]}
        value={editor ? kind : ''}
        onChange={({ target }) =>
          slot.at('undo').set({ ...objectOf(ACTIONS[target.value as StepKind]?.blank), ...kept })
        }
      />
      <OwnProblems path={place.path} />
      {editor && <editor.Form slot={place} />}
      <Checkbox
        label="Ask a person before undoing"
        checked={Boolean(written.approval)}
        onChange={({ target }) =>
          slot.at('undo').set(withValue(written, ['approval'], target.checked || undefined))
        }
      />
    </>
  );
}

export const undo: StepOption = {
  title: 'Undo',
  icon: Undo2,
  fields: ['undo'],
  menu: 'Flow control',
  ways: [
    {
      label: 'Undo it if the run fails',
      add: (step) =>
        !step.undo && {
          undo: objectOf(('http' in step ? http : 'sql' in step ? sql : 'call' in step ? call : tool).blank),
        },
    },
  ],
  Form: UndoForm,
};
