import { yaml } from '@codemirror/lang-yaml';
import { type Diagnostic, lintGutter, setDiagnostics } from '@codemirror/lint';
import type { Text as Doc } from '@codemirror/state';
import { EditorView } from '@codemirror/view';
import { Anchor, Stack, Text } from '@mantine/core';
import { type ReactNode, useEffect } from 'react';
import { Note } from '../../ui/states';
import classes from './editor.module.css';
import { type Problem, sentenceOf } from './problems';
import { useTextEditor } from './text-editor';
import type { YamlState } from './use-edited';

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
  const { parent, view } = useTextEditor('YAML', text, onChange, () => [lintGutter(), yaml()]);

  useEffect(() => {
    const editor = view.current;
    if (!editor || checked?.source !== editor.state.doc.toString()) return;
    editor.dispatch(
      setDiagnostics(
        editor.state,
        checked.problems.map((each) => diagnosticOf(each, editor.state.doc)),
      ),
    );
  }, [checked, view]);

  useEffect(() => pointer && moveTo(view.current, pointer), [pointer, view]);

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
