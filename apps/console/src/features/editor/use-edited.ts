import { editedToYaml, readEdited, type Rename, type Runnable, sameDefinition } from '@forge/domain';
import { useCallback, useMemo, useState } from 'react';
import { useConfigs } from '../configs/use-configs';
import type { Base, Editing } from './context';
import { type Checked, type Problem, type Source, useChecked, useShownProblems } from './problems';
import { followRename, isAt, locate, problemOf, type Unfinished, withinStep } from './unfinished';

export interface YamlState {
  text: string;
  onChange: (text: string) => void;
  checked: Checked | undefined;
  /** The problem to put the cursor on. A new object each time. */
  pointer: Problem | undefined;
  /** Set once someone has tried to leave text that the forms cannot hold. */
  discard: (() => void) | undefined;
}

/** Where an edit comes from, which decides how it is merged and whether it can be trusted. */
export interface Origin {
  base: Base | undefined;
  /** The changes of a step's id since `base`, in order. */
  renames: Rename[];
  /** It began as an untrusted version that is no longer its base, so the server cannot tell. */
  untrusted: boolean;
}

export interface EditorState extends Editing {
  origin: Origin;
  recordRename: (from: string, to: string) => void;
  source: Source;
  isChanged: boolean;
  /** Undefined unless the YAML view is showing. */
  yaml: YamlState | undefined;
  pointAt: (problem: Problem) => void;
  /** Shows every problem from now on, empty fields included. */
  refuse: (checked: Checked) => void;
  /** Makes it an edit of another version, or of none. */
  rebase: (edited: Runnable, origin: Origin) => void;
  /** The same, but the edit stays exactly as it is being typed. */
  setOrigin: (origin: Origin) => void;
}

/** This runs at every keystroke, so it passes over the steps that have not been touched. */
function differs(edited: Runnable, original: Runnable): boolean {
  const touched = (own: Runnable, other: Runnable): Runnable => ({
    ...own,
    steps: own.steps?.filter((step, index) => step !== other.steps?.[index]) ?? [],
  });
  return !sameDefinition(touched(edited, original), touched(original, edited));
}

/** One edit under every view. Typed YAML stands for it until another view needs it. */
export function useEdited(start: Runnable, saved: Base | undefined, wantsYaml: boolean): EditorState {
  const [first] = useState(start);
  const [edited, setEdited] = useState(start);
  const [origin, setOrigin] = useState<Origin>({ base: saved, renames: [], untrusted: false });
  const { base } = origin;
  const [entries, setEntries] = useState<Unfinished[]>([]);
  const [typed, setTyped] = useState<string>();
  const [wasHeld, setHeld] = useState(false);
  const [strict, setStrict] = useState(false);
  const [pointer, setPointer] = useState<Problem>();

  const leaving = wantsYaml ? undefined : typed;
  const read = useMemo(() => (leaving === undefined ? undefined : readEdited(leaving)), [leaving]);
  const fits = read && (!base || read.kind === base.document.kind);
  if (fits) {
    setEdited(read);
    setTyped(undefined);
    setHeld(false);
  } else if (leaving !== undefined && !wasHeld) setHeld(true);

  const inYaml = wantsYaml || typed !== undefined;
  const written = useMemo(() => (inYaml ? editedToYaml(edited) : undefined), [inYaml, edited]);
  const text = typed ?? written;
  const source = text ?? edited;
  const [checked, setChecked] = useChecked(source, base?.document);
  const rebase = useCallback((next: Runnable, onto: Origin): void => {
    setEdited(next);
    setOrigin(onto);
    setTyped(undefined);
    setHeld(false);
  }, []);
  const recordRename = useCallback((from: string, to: string): void => {
    setOrigin((old) => ({ ...old, renames: [...old.renames, [from, to]] }));
    setEntries((old) => followRename(old, from, to));
  }, []);
  // The YAML view shows all that would be saved.
  const unfinished = useMemo(() => (inYaml ? [] : locate(entries, edited)), [inYaml, entries, edited]);
  const shown = useShownProblems(checked, source, strict);
  const original = base?.document ?? first;
  const configs = useConfigs();

  return {
    edited,
    configs,
    update: setEdited,
    base,
    source,
    origin,
    recordRename,
    problems: [...unfinished.map(problemOf), ...shown],
    unfinished,
    setUnfinished: (path, entry) =>
      setEntries([
        ...unfinished.filter((each) => !isAt(each, path)),
        ...(entry ? [{ ...entry, path, within: withinStep(edited, path) }] : []),
      ]),
    isChanged:
      unfinished.length > 0 ||
      (typed !== undefined && typed !== written) ||
      (edited !== original && differs(edited, original)),
    yaml:
      text === undefined
        ? undefined
        : {
            text,
            onChange: setTyped,
            checked,
            pointer,
            discard: wasHeld ? () => rebase(edited, origin) : undefined,
          },
    pointAt: (problem) => setPointer({ ...problem }),
    refuse(result) {
      setChecked(result);
      setStrict(true);
    },
    rebase,
    setOrigin,
  };
}
