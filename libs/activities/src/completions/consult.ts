import { cutText, type Json, type JsonObject, toText } from '@forge/domain';
import type { Performed } from '../steps/handler';
import type { Work } from '../visit/work';
import { converse } from './converse';
import { modelOf } from './models';

const EVIDENCE_LENGTH = 48_000;

export interface Consultation {
  key: string;
  system: string;
  question: string;
  output: Json | undefined;
  schema?: JsonObject;
}

/** Asks the step's model about the step's output, with no tools and no history. */
export function consult(
  work: Work,
  { key, system, question, output, schema }: Consultation,
): Promise<Performed> {
  // At a character a token, which leaves the rest of the window for the question and the answer.
  const room = Math.min(EVIDENCE_LENGTH, modelOf(work).spec.contextWindow ?? EVIDENCE_LENGTH);
  const prompt = `${question}\n\n<output>\n${cutText(toText(output ?? ''), room)}\n</output>`;
  return converse(work, { key, prompt, schema, streams: false, system: () => Promise.resolve(system) });
}
