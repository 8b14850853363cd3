import { type Definition, ForgeError, type Problem } from '@forge/domain';
import { client } from '../../api/client';
import { readError } from '../../api/errors';
import { capitalised } from '../../ui/format';
import { ImportDefinitionsDocument, WriteDefinitionDocument } from './writes.generated';

interface Options {
  /** The version that the change was made on. Default: it is new. */
  baseVersion?: number;
  /** Write it as an import does, so that it is untrusted whoever writes it. */
  untrusted?: boolean;
}

/** Writes one definition from a form. A refusal names its field, such as `price.input`, for `useSubmit`. */
export async function writeDefinition(document: Definition, options: Options = {}): Promise<void> {
  const { baseVersion = 0, untrusted } = options;
  const { kind, name } = document;
  const variables = {
    files: [{ path: 'form.json', text: JSON.stringify(document) }],
    baseVersions: [{ kind, name, version: baseVersion }],
  };
  const { data } = await client
    .mutate({ mutation: untrusted ? ImportDefinitionsDocument : WriteDefinitionDocument, variables })
    .catch((error: unknown) => {
      throw asFormError(error, baseVersion === 0);
    });
  // Writing what is there already is no conflict to the server, but it made nothing new.
  if (baseVersion === 0 && data?.plan.items[0]?.action !== 'create') throw nameTaken();
}

function nameTaken(): ForgeError {
  return new ForgeError('CONFLICT', 'This name is in use. Choose another.', { field: 'name' });
}

/** The server's refusal of a definition, as a form shows it. */
export function asFormError(error: unknown, isNew: boolean): unknown {
  const { code, details } = readError(error);
  if (code === 'CONFLICT' && isNew) return nameTaken();
  const problem = (details.problems as Problem[] | undefined)?.find(({ severity }) => severity === 'error');
  return problem ? asRefusal(problem) : error;
}

function asRefusal({ field, message }: Problem): ForgeError {
  const sentence = capitalised(message);
  // The kind is fixed, so it is at fault only when a definition of another kind has the name.
  if (field === 'kind') return new ForgeError('CONFLICT', sentence, { field: 'name' });
  const isNested = /[.[]/.test(field);
  return new ForgeError('INVALID_DEFINITION', isNested ? `${field}: ${message}` : sentence, { field });
}
