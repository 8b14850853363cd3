import { ModelError } from '@forge/clients';

const SHORTEST_CHARS = 200;

/** A passage of figures or of Chinese can have more tokens than a small model takes. Its start then stands for it. */
export async function embedFitting<T>(texts: string[], embed: (texts: string[]) => Promise<T>): Promise<T> {
  try {
    return await embed(texts);
  } catch (error) {
    const room = Math.floor(0.75 * Math.max(...texts.map((text) => text.length)));
    if (!(error instanceof ModelError) || error.fault !== 'tooLong' || room < SHORTEST_CHARS) throw error;
    const shorter = texts.map((text) => text.slice(0, room).toWellFormed());
    return embedFitting(shorter, embed);
  }
}
