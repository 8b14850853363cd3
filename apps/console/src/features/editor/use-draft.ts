import { draftToYaml, readDraft, type Runnable, sameDefinition } from '@forge/domain';
import { useCallback, useMemo, useState } from 'react';
import type { Base, Editing } from './context';
import { type Checked, type Problem, type Source, useChecked, useShownProblems } from './problems';

export interface YamlState {
  text: string;
  onChange: (text: string) => void;
  checked: Checked | undefined;
  /** The problem to put the cursor on. A new object each time. */
  pointer: Problem | undefined;
  /** Set once someone has tried to leave text that the forms cannot hold. */
  discard: (() => void) | undefined;
}

export interface DraftState extends Editing {
  source: Source;
  isChanged: boolean;
  /** Undefined unless the YAML view is showing. */
  yaml: YamlState | undefined;
  pointAt: (problem: Problem) => void;
  /** Shows every problem from now on, empty fields included. */
  refuse: (checked: Checked) => void;
  /** Makes it an edit of another version, or of none. */
  rebase: (draft: Runnable, base: Base | undefined) => void;
}

/** This runs at every keystroke, so it passes over the steps that have not been touched. */
function differs(draft: Runnable, original: Runnable): boolean {
  const touched = (own: Runnable, other: Runnable): Runnable => ({
    ...own,
    steps: own.steps?.filter((step, index) => step !== other.steps?.[index]) ?? [],
  });
  return !sameDefinition(touched(draft, original), touched(original, draft));
}

/** One draft under every view. Typed YAML stands for it until another view needs it. */
export function useDraft(start: Runnable, saved: Base | undefined, wantsYaml: boolean): DraftState {
  const [first] = useState(start);
  const [draft, setDraft] = useState(start);
  const [base, setBase] = useState(saved);
  const [typed, setTyped] = useState<string>();
  const [wasHeld, setHeld] = useState(false);
  const [strict, setStrict] = useState(false);
  const [pointer, setPointer] = useState<Problem>();

  const leaving = wantsYaml ? undefined : typed;
  const read = useMemo(() => (leaving === undefined ? undefined : readDraft(leaving)), [leaving]);
  const fits = read && (!base || read.kind === base.document.kind);
  if (fits) {
    setDraft(read);
    setTyped(undefined);
    setHeld(false);
  } else if (leaving !== undefined && !wasHeld) setHeld(true);

  const inYaml = wantsYaml || typed !== undefined;
  const written = useMemo(() => (inYaml ? draftToYaml(draft) : undefined), [inYaml, draft]);
  const text = typed ?? written;
  const source = text ?? draft;
  const [checked, setChecked] = useChecked(source, base?.document);
  const rebase = useCallback((next: Runnable, onto: Base | undefined): void => {
    setDraft(next);
    setBase(onto);
    setTyped(undefined);
    setHeld(false);
  }, []);
  const original = base?.document ?? first;

  return {
    draft,
    update: setDraft,
    base,
    source,
    problems: useShownProblems(checked, source, strict),
    isChanged: (typed !== undefined && typed !== written) || (draft !== original && differs(draft, original)),
    yaml:
      text === undefined
        ? undefined
        : {
            text,
            onChange: setTyped,
            checked,
            pointer,
            discard: wasHeld ? () => rebase(draft, base) : undefined,
          },
    pointAt: (problem) => setPointer({ ...problem }),
    refuse(result) {
      setChecked(result);
      setStrict(true);
    },
    rebase,
  };
}
