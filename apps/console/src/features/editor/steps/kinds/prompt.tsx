import { Sparkles } from 'lucide-react';
import type { ReactNode } from 'react';
import { useEditing } from '../../context';
import { AgentField, ModelField } from '../../fields/pickers';
import { Columns } from '../../fields/rows';
import { TemplateField } from '../../fields/template-field';
import { ModelWarning } from '../../model-select';
import { OptionMenus } from '../options/buttons';
import type { KindEditor } from './kind';

export const prompt: KindEditor<'prompt'> = {
  label: 'Prompt',
  icon: Sparkles,
  hint: 'Ask a model, which may use tools',
  blank: { prompt: '' },
  Form: function PromptForm({ slot }): ReactNode {
    const { edited } = useEditing();
    const { agent, model, tools = [], agents = [] } = slot.value;
    const usesTools = tools.length + agents.length > 0;
    return (
      <>
        <TemplateField
          slot={slot.at('prompt')}
          label="Prompt"
          placeholder="What should the model do in this step?"
          keepEmpty
          toolbar={<OptionMenus slot={slot} />}
        />
        <Columns>
          <AgentField
            slot={slot.at('agent')}
            label="Performed by"
            placeholder={edited.kind === 'agent' ? 'This agent' : 'No agent'}
          />
          <ModelField
            slot={slot.at('model')}
            label="Model"
            placeholder={`The ${agent ? 'agent' : edited.kind}’s model`}
          />
        </Columns>
        {(model ?? !agent) && usesTools && <ModelWarning name={model ?? edited.model} usesTools />}
      </>
    );
  },
};
