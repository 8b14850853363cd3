import { type Json, type JsonObject, toText } from '@forge/domain';
import type { Performed } from '../work/step-handler';
import type { Work } from '../work/work';
import { converse } from './converse';

interface Consultation {
  key: string;
  system: string;
  question: string;
  output: Json | undefined;
  schema?: JsonObject;
}

/** Asks the step's model about the step's output, with no tools and no history. It sees all of it, or the step fails. */
export function consult(
  work: Work,
  { key, system, question, output, schema }: Consultation,
): Promise<Performed> {
  const prompt = `${question}\n\n<output>\n${toText(output ?? '')}\n</output>`;
  return converse(work, { key, prompt, schema, streams: false, system: () => Promise.resolve(system) });
}
