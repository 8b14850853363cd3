import type {
  ClientRect,
  CollisionDetection,
  KeyboardCoordinateGetter,
  UniqueIdentifier,
} from '@dnd-kit/core';

// An open step is many times as tall as a closed one, so their centres and corners say nothing of where one belongs.

type Rects = ReadonlyMap<UniqueIdentifier, ClientRect>;

interface Place {
  /** The step that is there now. */
  id: UniqueIdentifier;
  /** Where the dragged step's top would be. */
  top: number;
}

/** Each place that the dragged step could take, from the first, and the index of the one that it is drawn nearest to. */
function placesFor(
  id: UniqueIdentifier,
  drawn: ClientRect,
  rects: Rects,
): { places: Place[]; nearest: number } {
  const own = rects.get(id) ?? drawn;
  const places = [...rects]
    .sort(([, a], [, b]) => a.top - b.top)
    .map(([each, { top, bottom }]) => ({ id: each, top: top > own.top ? bottom - own.height : top }));
  const distances = places.map(({ top }) => Math.abs(top - drawn.top));
  return { places, nearest: distances.indexOf(Math.min(...distances)) };
}

export const nearestPlace: CollisionDetection = ({ active, collisionRect, droppableRects }) => {
  const { places, nearest } = placesFor(active.id, collisionRect, droppableRects);
  return places.slice(nearest, nearest + 1).map(({ id }) => ({ id }));
};

const DIRECTIONS: Partial<Record<string, number>> = { ArrowUp: -1, ArrowDown: 1 };

export const nextPlace: KeyboardCoordinateGetter = (event, { active, context }) => {
  const direction = DIRECTIONS[event.code];
  if (!direction || !context.collisionRect) return undefined;
  event.preventDefault();
  const { places, nearest } = placesFor(active, context.collisionRect, context.droppableRects);
  const next = places[nearest + direction];
  return next && { x: context.collisionRect.left, y: next.top };
};
