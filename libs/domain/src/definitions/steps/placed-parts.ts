import { LIMITS } from '../../limits';
import { type Unchecked, errorIf, type Part, seeing, under } from '../parts';
import { partsOfStep, type Step } from '.';
import { type HasSteps, holdersOf, listsIn, type PlacedStep, placeSteps } from './tree';
import { waitedEventOf } from './wait';

/** What is wrong with a step only because of where it stands. */
function misplacements(place: PlacedStep<Unchecked<Step>>): Part[] {
  const { step, path } = place;
  const isFinal = path[0] === 'finally';
  const [inner] = listsIn(step);
  return [
    ...errorIf(
      inner && holdersOf(place).length === LIMITS.blockDepth,
      inner?.path.slice(0, 1) ?? [],
      `blocks and branches nest at most ${LIMITS.blockDepth} deep: move this into a workflow, and call that`,
    ),
    ...errorIf(isFinal && 'undo' in step, ['undo'], 'a step of "finally" is never undone'),
    ...errorIf(
      isFinal && waitedEventOf(step),
      ['wait', 'event'],
      'a run takes no events once it has ended, so "finally" cannot wait for one',
    ),
  ];
}

/** The parts of every step of a definition, at any depth. */
export function partsOfSteps(definition: HasSteps<Unchecked<Step>>): Part[] {
  const places = placeSteps(definition);
  const ids = places.map(({ step }) => step.id);
  return places.flatMap((place, index) => {
    const { step } = place;
    const parts = partsOfStep(step);
    return under(place.path, [
      ...errorIf(
        step.id && ids.indexOf(step.id) < index,
        ['id'],
        `another step already has the id "${step.id}"`,
      ),
      ...errorIf(
        index === LIMITS.stepsPerDefinition,
        [],
        `a definition has at most ${LIMITS.stepsPerDefinition} steps, counting those in blocks and branches`,
      ),
      ...misplacements(place),
      ...(holdersOf(place).some((holder) => 'each' in holder.step) ? seeing('item', parts) : parts),
    ]);
  });
}
