import { spellRead } from '@forge/domain';
import { ActionIcon, Textarea } from '@mantine/core';
import { Braces } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import { type FieldProps, setText, useProblem } from './basic';
import classes from './fields.module.css';
import { ToolButton } from './rows';
import { useCompletion } from './use-completion';
import { StepsRead, VariableMenu } from './variable-menu';

interface Props extends FieldProps<string> {
  /** For a field with no visible label. */
  name?: string;
  /** Default: template. */
  language?: 'template' | 'expression';
  keepEmpty?: boolean;
  /** Makes it a large field, with these beside "Insert variable". */
  toolbar?: ReactNode;
  error?: string;
}

/** Text that can read variables and other steps, which a menu inserts at the cursor. */
export function TemplateField(props: Props): ReactNode {
  const { slot, name, language = 'template', keepEmpty = props.required, toolbar, error, ...rest } = props;
  const input = useRef<HTMLTextAreaElement>(null);
  const text = slot.value ?? '';
  const completer = useCompletion(slot.path, (completed) => slot.set(completed));
  const completion = language === 'expression' ? completer : undefined;

  function insert(path: string[]): void {
    const spelt = spellRead(path, language);
    const field = input.current;
    if (!field) return;
    const untouched = field.dataset.visited === undefined;
    const [start, end] = untouched ? [text.length, text.length] : [field.selectionStart, field.selectionEnd];
    field.setRangeText(language === 'template' ? `{{${spelt}}}` : spelt, start, end, 'end');
    slot.set(field.value);
    field.focus();
  }

  const menu = (target: ReactNode): ReactNode => (
    <VariableMenu path={slot.path} position={toolbar ? 'bottom-start' : 'bottom-end'} onPick={insert}>
      {target}
    </VariableMenu>
  );
  const problem = useProblem(slot.path);
  return (
    <div>
      <Textarea
        ref={input}
        autosize
        minRows={toolbar ? 4 : 1}
        maxRows={toolbar ? 24 : 8}
        aria-label={name}
        spellCheck={language === 'template'}
        classNames={{ input: language === 'expression' ? classes.code : undefined }}
        value={text}
        onChange={(event) => {
          setText(slot, event.target.value, keepEmpty);
          completion?.afterChange(event);
        }}
        {...completion?.props}
        onFocus={({ target }) => (target.dataset.visited = '')}
        error={problem ?? error}
        rightSection={
          !toolbar &&
          menu(
            <ActionIcon variant="subtle" color="gray" aria-label={`Insert variable in ${name ?? rest.label}`}>
              <Braces />
            </ActionIcon>,
          )
        }
        inputContainer={(field) => (
          <>
            {toolbar && (
              <div className={classes.toolbar}>
                {menu(<ToolButton icon={Braces}>Insert variable</ToolButton>)}
                {toolbar}
              </div>
            )}
            {completion ? completion.around(field) : field}
          </>
        )}
        {...rest}
      />
      <StepsRead text={text} language={language} />
    </div>
  );
}
