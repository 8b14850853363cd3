import { ModelError } from '@forge/clients';
import { embedFitting } from './embed-fitting';

const TEXTS = ['x'.repeat(1200), 'short'];
const taking = (most: number, fault: ModelError['fault']) => async (texts: string[]) => {
  if (texts.some((text) => text.length > most)) throw new ModelError(fault, 'Refused');
  return texts.map((text) => text.length);
};

it('shortens only the texts that a model finds too long', async () => {
  expect(await embedFitting(TEXTS, taking(700, 'tooLong'))).toEqual([675, 5]);
});

it('gives up on another fault, or on a model that takes next to nothing', async () => {
  await expect(embedFitting(TEXTS, taking(700, 'rejected'))).rejects.toThrow('Refused');
  await expect(embedFitting(TEXTS, taking(10, 'tooLong'))).rejects.toThrow('Refused');
});
