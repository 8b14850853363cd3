import { tickBox } from '@forge/domain';
import { type Annotations, TICK } from './annotations';
import type { Figure } from './graphics';
import { type Box, contains, type Glyph, middleOf } from './page';

// A form that was printed or flattened has no fields left. Its boxes and ticks are only drawn.

const SMALLEST = 7;
/** More are a drawing. */
const MAX_FIGURES = 600;

const widthOf = ({ left, right }: Box): number => right - left;
const isSame = (a: Box, b: Box): boolean => contains(a, b, 1.2) && contains(b, a, 1.2);

function isFrame({ box, form }: Figure): boolean {
  const width = widthOf(box);
  return (
    (form === 'square' || form === 'round') &&
    width >= SMALLEST &&
    Math.abs(box.top - box.bottom - width) < 1.5
  );
}

/** Undefined if it is no box to tick, such as a chart's key, an icon or a box for one digit. */
function isTicked(frame: Figure, figures: Figure[], glyphs: Glyph[]): boolean | undefined {
  const { box } = frame;
  const level = glyphs.filter(({ y }) => y > box.bottom - 3 && y < box.top - 2);
  if (level.length === 0) return undefined;
  const written = level.filter((glyph) => middleOf(glyph) > box.left && middleOf(glyph) < box.right);
  if (written.length > 0) return written.length === 1 && TICK.test(written[0]?.text ?? '') ? true : undefined;
  const within = figures.filter((figure) => contains(box, figure.box, 3));
  const marks = within.filter((figure) => figure.form !== frame.form || !isSame(figure.box, box));
  if (marks.length > 0) {
    const isMark = ({ form, coloured }: Figure): boolean =>
      form === frame.form ? coloured : form === 'slanted';
    return marks.length <= 2 && marks.every(isMark) ? true : undefined;
  }
  return within.some(({ stroked }) => stroked) && !within.some(({ coloured }) => coloured)
    ? false
    : undefined;
}

/** Each as an entry of a form. One that a real field lies on is left to that. */
export function drawnBoxes(
  figures: Figure[],
  glyphs: Glyph[],
  fields: Annotations['entries'],
): Annotations['entries'] {
  if (figures.length > MAX_FIGURES) return [];
  const frames = figures.filter(isFrame);
  const boxes = frames.flatMap((frame, at) => {
    const { box, form } = frame;
    const isTaken =
      frames.some((other, place) => (isSame(other.box, box) ? place < at : contains(other.box, box, 1))) ||
      fields.some((field) => contains(field.box, box, 4));
    // Boxes that touch are for the letters of one word.
    const isInComb = frames.some(
      (other) =>
        !contains(box, other.box, 3) &&
        contains(box, other.box, widthOf(box) + 2) &&
        Math.abs(other.box.top - box.top) < 1,
    );
    const ticked = isTaken || isInComb ? undefined : isTicked(frame, figures, glyphs);
    return ticked === undefined ? [] : { box, form, ticked };
  });
  // Circles are a choice only where one is taken and another is not.
  const isChoice = new Set(boxes.filter(({ form }) => form === 'round').map(({ ticked }) => ticked)).size > 1;
  return boxes
    .filter(({ form }) => form === 'square' || isChoice)
    .map(({ box, ticked }) => ({ text: tickBox(ticked), box }));
}
