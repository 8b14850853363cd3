import { defaultKeymap, history, historyKeymap, indentWithTab } from '@codemirror/commands';
import { bracketMatching, HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { searchKeymap } from '@codemirror/search';
import { type Extension, Transaction } from '@codemirror/state';
import { EditorView, keymap, lineNumbers } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { type RefObject, useEffect, useEffectEvent, useRef } from 'react';
import { STYLE_NONCE } from '../../ui/style-nonce';

const COLOURS = HighlightStyle.define([
  { tag: tags.propertyName, color: 'var(--tone-active)' },
  { tag: tags.string, color: 'var(--tone-good)' },
  { tag: tags.keyword, fontWeight: '600' },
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

interface TextEditor {
  /** For the element that is to hold it. */
  parent: RefObject<HTMLDivElement | null>;
  view: RefObject<EditorView | undefined>;
}

/** CodeMirror, as the console has it. `extensions` is called once. */
export function useTextEditor(
  label: string,
  text: string,
  onChange: (text: string) => void,
  extensions: () => Extension,
): TextEditor {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(undefined);
  const report = useEffectEvent(onChange);
  const own = useEffectEvent(extensions);

  useEffect(() => {
    const editor = new EditorView({
      parent: parent.current!,
      extensions: [
        EditorView.cspNonce.of(STYLE_NONCE),
        lineNumbers(),
        own(),
        history(),
        bracketMatching(),
        syntaxHighlighting(COLOURS),
        LOOK,
        TYPING_OVER,
        keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, indentWithTab]),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
        EditorView.updateListener.of(({ transactions, state }) => {
          if (transactions.some((each) => each.docChanged && !each.isUserEvent('load')))
            report(state.doc.toString());
        }),
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, [label]);

  // What was typed comes back as `text`, perhaps late, so text never replaces what has the focus.
  useEffect(() => {
    const editor = view.current;
    if (!editor || editor.hasFocus || editor.state.doc.toString() === text) return;
    editor.dispatch({
      changes: { from: 0, to: editor.state.doc.length, insert: text },
      annotations: [Transaction.userEvent.of('load'), Transaction.addToHistory.of(false)],
    });
  }, [text]);

  return { parent, view };
}
