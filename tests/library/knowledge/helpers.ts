import type { World } from '../../support/world';
import { Library, scholar } from '../library';

export const embedder = (id: string) => ({
  kind: 'model',
  name: 'embedder',
  provider: 'gateway',
  type: 'embedding',
  id,
  price: { input: 1, output: 0 },
});
export const embeddedBy = (world: World, id: string) =>
  world.model.embedded.filter(({ model }) => model === id).flatMap(({ input }) => input);

export async function open(world: World, options = {}) {
  const s = await world.scene({ model: scholar, ...options });
  return { s, library: new Library(s) };
}
