import type { Review } from '@forge/domain';
import { diffView } from '../definitions/plan-view';
import { indented, lines, oneLine, styled, type Text } from '../terminal/text';

const COLOURS = { neutral: 'dim', attention: 'yellow', bad: 'red' } as const;

function labelled(label: string, value: string): Text {
  return [styled('dim', oneLine(label)), '\n', indented(value)];
}

/** A proposal of Forge's. */
export function reviewView({
  summary,
  facts = [],
  table = [],
  workflow,
  diff,
  import: plan,
  notes,
}: Review): Text {
  return lines([
    styled('bold', oneLine(summary)),
    ...facts.map(({ label, value }) => labelled(label, value)),
    ...table.flatMap(({ label, now, proposed }) => {
      if (now === proposed) return now === null ? [] : [labelled(label, now)];
      return [
        now !== null && labelled(`${label}, now`, now),
        labelled(`${label}, proposed`, proposed ?? '(none)'),
      ];
    }),
    ...(workflow?.changes ?? []).map(({ id, change }) => `${change} step: ${id}`),
    diff !== undefined && diffView(diff),
    ...(plan?.members ?? []).map(({ action, kind, name }) => `${action}: ${kind}/${name}`),
    ...(plan?.files ?? []).map((file) => file.diff !== '' && diffView(file.diff)),
    ...notes.map(({ tone, text }) => styled(COLOURS[tone], oneLine(text))),
  ]);
}
