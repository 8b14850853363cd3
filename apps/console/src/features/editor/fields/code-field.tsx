import { autocompletion, type CompletionContext, type CompletionResult } from '@codemirror/autocomplete';
import { javascript, localCompletionSource, snippets } from '@codemirror/lang-javascript';
import { type Diagnostic, setDiagnostics } from '@codemirror/lint';
import { EditorView, placeholder } from '@codemirror/view';
import { CODE_GLOBALS, spellRead } from '@forge/domain';
import { Input } from '@mantine/core';
import { Braces } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import { useEditing } from '../context';
import type { Slot } from '../slot';
import { useTextEditor } from '../text-editor';
import { useProblem } from './basic';
import classes from './fields.module.css';
import { readablesAt } from './readable';
import { ToolButton } from './rows';
import { StepsRead, VariableMenu } from './variable-menu';

const EXAMPLE = 'return input.orders.filter((order) => order.total > 100);';
const HEIGHT = EditorView.theme({ '.cm-scroller': { minHeight: '8rem', maxHeight: '32rem' } });

/** A problem with code says which of its lines it is on. */
function diagnosticsOf(problem: string, { state: { doc } }: EditorView): Diagnostic[] {
  return [...problem.matchAll(/Line (\d+) of the code: (.*?)(?=\. Line \d+ of|$)/g)].map(
    ([, at, message = '']) => {
      const { from, to } = doc.line(Math.min(Number(at), doc.lines));
      return { from, to, severity: 'error', message };
    },
  );
}

export function CodeField({ slot }: { slot: Slot<string> }): ReactNode {
  const editing = useEditing();
  const latest = useRef({ editing, path: slot.path });
  useEffect(() => void (latest.current = { editing, path: slot.path }));

  function complete(context: CompletionContext): CompletionResult | null {
    const typed = context.matchBefore(/[\w$.]+/);
    if (!typed || typed.text.startsWith('.')) return null;
    const readable = readablesAt(latest.current.editing, latest.current.path).flatMap(([, items]) => items);
    const locals = localCompletionSource(context);
    const options = [
      ...readable.map(({ path }) => ({ label: spellRead(path, 'code'), boost: 1 })),
      ...CODE_GLOBALS.map((label) => ({ label })),
      ...(locals ? [...locals.options, ...snippets] : []),
    ];
    return {
      from: typed.from,
      options: options.filter(({ label }) => label.startsWith(typed.text)),
      // At once, because a list that waits for its source ignores clicks and Enter.
      update: (_result, _from, _to, next) => complete(next),
    };
  }

  const { parent, view } = useTextEditor(
    'Code',
    slot.value,
    (text) => slot.set(text),
    () => [
      javascript(),
      // One source, as the language's own would keep the list waiting after a dot.
      autocompletion({ icons: false, override: [complete] }),
      placeholder(EXAMPLE),
      HEIGHT,
    ],
  );
  const problem = useProblem(slot.path);
  useEffect(() => {
    const editor = view.current;
    editor?.dispatch(setDiagnostics(editor.state, diagnosticsOf(problem ?? '', editor)));
  }, [problem, view]);

  function insert(path: string[]): void {
    view.current?.dispatch(view.current.state.replaceSelection(spellRead(path, 'code')));
    view.current?.focus();
  }

  return (
    <div>
      <Input.Wrapper
        label="Code"
        labelElement="div"
        description="JavaScript. What it returns is the step’s output. It has no network or files. To leave it, press Escape and then Tab."
        error={problem}
      >
        <div className={classes.script}>
          <div className={classes.toolbar}>
            <VariableMenu path={slot.path} position="bottom-start" onPick={insert}>
              <ToolButton icon={Braces}>Insert variable</ToolButton>
            </VariableMenu>
          </div>
          <div ref={parent} className={classes.scriptText} />
        </div>
      </Input.Wrapper>
      <StepsRead text={slot.value} language="code" />
    </div>
  );
}
