import { useQuery } from '@apollo/client/react';
import { type Case, mergeCases, type SourceFile } from '@forge/domain';
import { NativeSelect, Radio, SimpleGrid, Stack, Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { readError } from '../../../api/errors';
import { ConfirmDialog } from '../../../ui/confirm-dialog';
import { formatCount } from '../../../ui/format';
import { ErrorNote, Loading } from '../../../ui/states';
import { ReadCasesDocument, type ReadCasesQuery } from '../evaluations.generated';

type Columns = ReadCasesQuery['readCases']['columns'];

const MEANINGS = [
  { value: '', label: 'Left out' },
  { value: 'input', label: 'Input' },
  { value: 'expected', label: 'Expected' },
  { value: 'tools', label: 'Tools that it must call' },
  { value: 'source', label: 'Document that it must find' },
  { value: 'vars', label: 'All variables, as JSON' },
];

interface Props {
  file: SourceFile;
  target: string;
  variables: string[];
  present: Case[];
  onImport: (cases: Case[]) => void;
  onClose: () => void;
}

/** Says what each column will become and what will change, before any case does. */
export function ImportDialog({ file, target, variables, present, onImport, onClose }: Props): ReactNode {
  const [chosen, setChosen] = useState<Columns>();
  const [replaces, setReplaces] = useState(false);
  const choices = chosen && Object.fromEntries(chosen.map(({ heading, meaning }) => [heading, meaning]));
  const { data, error, loading } = useQuery(ReadCasesDocument, {
    variables: { target, file, columns: choices },
    fetchPolicy: 'no-cache',
  });
  const read = loading || error ? undefined : data?.readCases;
  const columns =
    chosen ?? read?.columns ?? (error && (readError(error).details.columns as Columns | undefined)) ?? [];
  const merged = read && mergeCases(replaces ? [] : present, read.cases as Case[]);
  const meanings = [
    ...MEANINGS,
    ...variables.map((name) => ({ value: `vars.${name}`, label: `The variable ${name}` })),
  ];

  /** A meaning is one column's, so another that had it is left out. */
  function choose(heading: string, meaning: string | null): void {
    setChosen(
      columns.map((column) => {
        if (column.heading === heading) return { heading, meaning };
        return column.meaning === meaning ? { ...column, meaning: null } : column;
      }),
    );
  }

  return (
    <ConfirmDialog
      title={`Import ${file.path}`}
      confirmLabel="Import"
      disabled={!merged}
      isDirty={chosen !== undefined}
      onConfirm={() => Promise.resolve(merged && onImport(merged.cases))}
      onClose={onClose}
    >
      <SimpleGrid role="group" aria-label="Columns" cols={{ base: 1, xs: 2 }} spacing="xs">
        {columns.map(({ heading, meaning }) => (
          <NativeSelect
            key={heading}
            label={heading}
            data={meanings}
            value={meaning ?? ''}
            onChange={({ target: { value } }) => choose(heading, value || null)}
          />
        ))}
      </SimpleGrid>
      {present.length > 0 && (
        <Stack role="radiogroup" aria-label="The cases that are there" gap="xs">
          <Radio
            name="present"
            label="Add new cases, and update those with the same input"
            checked={!replaces}
            onChange={() => setReplaces(false)}
          />
          <Radio
            name="present"
            label={`Replace the ${formatCount(present.length, 'case')} in the evaluation`}
            checked={replaces}
            onChange={() => setReplaces(true)}
          />
        </Stack>
      )}
      {loading ? <Loading rows={1} /> : <ErrorNote error={error} />}
      {merged && (
        <Text size="sm" role="status">
          It adds {formatCount(merged.added, 'case')} and updates {merged.updated}, which makes{' '}
          {merged.cases.length}.{read.ignored.length > 0 && ` Left out: ${read.ignored.join(', ')}.`}
        </Text>
      )}
    </ConfirmDialog>
  );
}
