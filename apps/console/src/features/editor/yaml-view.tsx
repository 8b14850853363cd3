import { defaultKeymap, history, historyKeymap, indentWithTab } from '@codemirror/commands';
import { yaml } from '@codemirror/lang-yaml';
import { bracketMatching, HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { type Diagnostic, lintGutter, setDiagnostics } from '@codemirror/lint';
import { searchKeymap } from '@codemirror/search';
import { type Text as Doc, Transaction } from '@codemirror/state';
import { EditorView, keymap, lineNumbers } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { Anchor, Stack, Text } from '@mantine/core';
import { type ReactNode, useEffect, useEffectEvent, useRef } from 'react';
import { STYLE_NONCE } from '../../ui/style-nonce';
import { Note } from '../../ui/states';
import classes from './editor.module.css';
import { type Problem, sentenceOf } from './problems';
import type { YamlState } from './use-draft';

const COLOURS = HighlightStyle.define([
  { tag: tags.propertyName, color: 'var(--tone-active)' },
  { tag: tags.string, color: 'var(--tone-good)' },
  { tag: [tags.comment, tags.punctuation, tags.meta], color: 'var(--mantine-color-dimmed)' },
]);

const LOOK = EditorView.theme({
  '&': { fontSize: '0.8125rem', height: '100%' },
  '&.cm-focused': { outline: 'none' },
  '.cm-scroller': { fontFamily: 'var(--mantine-font-family-monospace)', lineHeight: '1.6' },
  '.cm-content': { caretColor: 'var(--mantine-color-text)' },
  '.cm-gutters, .cm-panels, .cm-tooltip': {
    background: 'var(--sunken)',
    color: 'var(--mantine-color-text)',
    borderColor: 'var(--line)',
  },
  '.cm-gutters': { color: 'var(--mantine-color-dimmed)' },
  '.cm-button, .cm-textfield': { background: 'var(--mantine-color-body)' },
});

/** Left to Chromium, typing over coloured text keeps its colour in an inline style, which the page's policy refuses. */
const TYPING_OVER = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    if (inputType !== 'insertText' || data === null || view.state.selection.main.empty) return false;
    view.dispatch(view.state.replaceSelection(data), { userEvent: 'input.type', scrollIntoView: true });
    return true;
  },
});

/** From where the problem starts to the end of its line. */
function diagnosticOf(problem: Problem, doc: Doc): Diagnostic {
  const line = doc.line(Math.min(problem.line, doc.lines));
  const from = Math.min(line.from + problem.column - 1, line.to);
  return { from, to: line.to, severity: problem.severity, message: sentenceOf(problem) };
}

function moveTo(view: EditorView | undefined, problem: Problem): void {
  if (!view) return;
  const anchor = diagnosticOf(problem, view.state.doc).from;
  view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: 'center' }) });
  view.focus();
}

export function YamlView({ text, onChange, checked, pointer, discard }: YamlState): ReactNode {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(undefined);
  const report = useEffectEvent(onChange);

  useEffect(() => {
    const editor = new EditorView({
      parent: parent.current!,
      extensions: [
        EditorView.cspNonce.of(STYLE_NONCE),
        lineNumbers(),
        lintGutter(),
        history(),
        bracketMatching(),
        yaml(),
        syntaxHighlighting(COLOURS),
        LOOK,
        TYPING_OVER,
        keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, indentWithTab]),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ 'aria-label': 'YAML', tabindex: '0' }),
        EditorView.updateListener.of(({ transactions, state }) => {
          if (transactions.some((each) => each.docChanged && !each.isUserEvent('load')))
            report(state.doc.toString());
        }),
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, []);

  // What was typed comes back as `text`, perhaps late, so text never replaces what has the focus.
  useEffect(() => {
    const editor = view.current;
    if (!editor || editor.hasFocus || editor.state.doc.toString() === text) return;
    editor.dispatch({
      changes: { from: 0, to: editor.state.doc.length, insert: text },
      annotations: [Transaction.userEvent.of('load'), Transaction.addToHistory.of(false)],
    });
  }, [text]);

  useEffect(() => {
    const editor = view.current;
    if (!editor || checked?.source !== editor.state.doc.toString()) return;
    editor.dispatch(
      setDiagnostics(
        editor.state,
        checked.problems.map((each) => diagnosticOf(each, editor.state.doc)),
      ),
    );
  }, [checked]);

  useEffect(() => pointer && moveTo(view.current, pointer), [pointer]);

  const problems = typeof checked?.source === 'string' ? checked.problems : [];
  return (
    <Stack gap="xs">
      {discard && problems.some(({ severity }) => severity === 'error') && (
        <Note tone="attention" role="alert" title="The other views cannot show this YAML yet">
          Fix what is marked, or{' '}
          <Anchor component="button" type="button" inherit underline="always" onClick={discard}>
            discard your changes to the YAML
          </Anchor>
          .
        </Note>
      )}
      <div ref={parent} className={classes.yaml} />
      {problems.slice(0, 5).map((problem, index) => (
        <button
          key={index}
          type="button"
          className={classes.problem}
          data-tone={problem.severity === 'error' ? 'bad' : 'attention'}
          onClick={() => moveTo(view.current, problem)}
        >
          Line {problem.line}: {problem.message}
        </button>
      ))}
      <Text size="xs" c="dimmed">
        Comments and layout are not saved. Tab indents; press Escape and then Tab to leave the text.
      </Text>
    </Stack>
  );
}
