import { type JsonObject, type Runnable, type StepOf, variableType } from '@forge/domain';
import { Workflow } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLoad } from '../../../../api/query';
import { asRunnable } from '../../../definitions/documents';
import { RunnablePicker } from '../../../definitions/runnable-picker';
import { EditableDocument } from '../../editor.generated';
import { useProblem } from '../../fields/basic';
import { FieldGroup } from '../../fields/rows';
import { ValueFields, ValueRow } from '../../fields/value-field';
import type { Slot } from '../../slot';
import type { KindEditor } from './kind';
import { useRetarget } from './target';

export const call: KindEditor<'call'> = {
  label: 'Agent or workflow',
  icon: Workflow,
  hint: 'Run another one and take its output',
  blank: { call: '' },
  Form: function CallForm({ slot }): ReactNode {
    const name = slot.value.call;
    const retarget = useRetarget(slot, 'call', 'vars');
    return (
      <>
        <RunnablePicker
          label="Run"
          placeholder="Search agents and workflows"
          allowDeselect={false}
          value={name || null}
          onChange={(chosen) => retarget(chosen ?? '')}
          error={useProblem(slot.at('call').path)}
        />
        <ValueRow slot={slot.at('input')} label="Input" />
        {name && <Variables key={name} slot={slot} />}
      </>
    );
  },
};

function schemaOfVariables({ variables = {} }: Runnable): JsonObject {
  const entries = Object.entries(variables);
  const properties = entries.map(([name, variable]) => [
    name,
    { ...variable, type: variableType(variable) ?? 'string' },
  ]);
  return {
    properties: Object.fromEntries(properties) as JsonObject,
    required: entries.filter(([, variable]) => !('default' in variable)).map(([name]) => name),
    additionalProperties: false,
  };
}

function Variables({ slot }: { slot: Slot<StepOf<'call'>> }): ReactNode {
  const callee = useLoad(EditableDocument, { name: slot.value.call }).data?.definition;
  return (
    <FieldGroup label="Its variables">
      <ValueFields
        slot={slot.at('vars').pruned()}
        schema={callee && schemaOfVariables(asRunnable(callee.document))}
        noun="variable"
      />
    </FieldGroup>
  );
}
