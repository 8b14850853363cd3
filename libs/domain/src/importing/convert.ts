import type { Finding } from '../definitions/parts';
import { type Problem, problemAt, type SourceFile } from '../definitions/problems';
import { readDocuments } from '../definitions/reading/documents';
import { isJsonObject, type JsonObject } from '../values/json';
import { convertWitsyAgent, isWitsyAgent, nameOfWitsyAgent } from './witsy/agent';
import type { ImportTarget } from './witsy/context';

interface Converted {
  /** In Forge's own format. */
  files: SourceFile[];
  /** Where they are in the files as given. */
  problems: Problem[];
}

const NEITHER =
  'this file is neither an export from Forge, whose definitions each have a "kind", nor an agent from Witsy';

/** Passes Forge's own files through, and converts Witsy's, with a warning for each thing that is left out. */
export function convertImport(files: SourceFile[], target: ImportTarget): Converted {
  const read = files.map((file) => ({ file, ...readDocuments(file) }));
  const agents = read.flatMap(({ documents }) => documents.map(({ value }) => value)).filter(isWitsyAgent);
  const coAgents = new Map(agents.map((agent) => [agent.uuid, nameOfWitsyAgent(agent)]));
  const converted: Converted = { files: [], problems: [] };

  for (const { file, documents, problems } of read) {
    const ours = documents.some(({ value }) => isJsonObject(value) && 'kind' in value && 'name' in value);
    if (ours || (problems.length > 0 && /\bkind["']?\s*:/.test(file.text))) {
      converted.files.push(file);
    } else if (documents.length === 0 || !documents.every(({ value }) => isWitsyAgent(value))) {
      const [{ line, column, message } = { line: 1, column: 1, message: '' }] = problems;
      converted.problems.push({
        severity: 'error',
        file: file.path,
        line,
        column,
        field: '',
        message: message ? `${NEITHER}: ${message}` : NEITHER,
      });
    } else {
      const definitions = documents.flatMap((document) => {
        const report = (finding: Finding): void => void converted.problems.push(problemAt(document, finding));
        return convertWitsyAgent(document.value as JsonObject, { ...target, coAgents, report }) ?? [];
      });
      converted.files.push({ path: file.path, text: JSON.stringify(definitions, null, 2) });
      converted.problems.push(...problems);
    }
  }
  return converted;
}
