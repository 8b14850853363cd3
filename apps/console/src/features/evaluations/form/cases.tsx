import {
  type Case,
  type EvaluationDefinition,
  isWorkbookName,
  LIMITS,
  scorersOf,
  type SourceFile,
} from '@forge/domain';
import { Group, Pagination, Paper, SimpleGrid, Stack, TagsInput, Text } from '@mantine/core';
import { Upload } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useLoad } from '../../../api/query';
import { ChooseButton } from '../../../ui/file-choosers';
import { type PickedFile, textOfFile, toBase64 } from '../../../ui/files';
import { formatCount } from '../../../ui/format';
import { ErrorNote } from '../../../ui/states';
import { asRunnable } from '../../definitions/documents';
import { TextField } from '../../editor/fields/basic';
import { AddButton, RemoveButton } from '../../editor/fields/rows';
import type { Slot } from '../../editor/slot';
import { TargetDocument } from '../../library/library.generated';
import { ValueText } from '../../library/value-text';
import { ImportDialog } from './import-dialog';

const PAGE = 10;

export function Cases({ slot }: { slot: Slot<EvaluationDefinition> }): ReactNode {
  const { target, cases = [] } = slot.value;
  const list = slot.at('cases').pruned();
  const document = useLoad(TargetDocument, { name: target }).data?.definition.document;
  const variables = Object.keys((document && asRunnable(document).variables) || {});
  const types = scorersOf(slot.value).map(({ type }) => type);
  const pages = Math.ceil(cases.length / PAGE);
  const [wanted, setPage] = useState(1);
  const [error, setError] = useState<unknown>();
  const [importing, setImporting] = useState<SourceFile>();
  const from = (Math.max(Math.min(wanted, pages), 1) - 1) * PAGE;

  function append(added: Case[]): void {
    list.set([...cases, ...added]);
    setPage(Math.floor(cases.length / PAGE) + 1);
  }

  async function importFile({ path, file }: PickedFile): Promise<void> {
    setError(undefined);
    const isWorkbook = isWorkbookName(path) && file.size <= LIMITS.caseFileBytes;
    const text = await (isWorkbook ? toBase64(file) : textOfFile(file, LIMITS.caseFileBytes));
    setImporting({ path, text });
  }

  return (
    <Stack gap="xs">
      {cases.slice(from, from + PAGE).map((given, at) => {
        const index = from + at;
        const one = list.at(index).holding(given);
        return (
          <Paper key={index} withBorder p="sm" role="group" aria-label={`Case ${index + 1}`}>
            <Group gap="xs" wrap="nowrap" align="start">
              <SimpleGrid cols={{ base: 1, sm: 2 }} spacing="xs" flex={1}>
                <ValueText slot={one.at('input')} label="Input" required />
                <ValueText slot={one.at('expected')} label="Expected" />
                {[...new Set([...variables, ...Object.keys(given.vars ?? {})])].map((name) => (
                  <ValueText key={name} slot={one.at('vars').pruned().at(name)} label={name} />
                ))}
                {types.includes('tools') && (
                  <TagsInput
                    label="Tools that it must call"
                    value={given.tools ?? []}
                    onChange={(tools) => one.at('tools').pruned().set(tools)}
                  />
                )}
                {types.includes('retrieval') && (
                  <TextField slot={one.at('source')} label="Document that it must find" />
                )}
              </SimpleGrid>
              <RemoveButton what={`case ${index + 1}`} onClick={() => list.set(cases.toSpliced(index, 1))} />
            </Group>
          </Paper>
        );
      })}
      <ErrorNote error={error} />
      {importing && (
        <ImportDialog
          file={importing}
          target={target}
          variables={variables}
          present={cases}
          onImport={(all) => list.set(all)}
          onClose={() => setImporting(undefined)}
        />
      )}
      <Group gap="xs">
        <AddButton onClick={() => append([{ input: '' }])}>Add case</AddButton>
        <ChooseButton
          accept=".csv,.tsv,.xlsx,.xlsm,.jsonl,.ndjson,.json,.txt"
          variant="subtle"
          color="gray"
          size="compact-sm"
          fz="xs"
          leftSection={<Upload />}
          onPick={([file]) => void (file && importFile(file).catch(setError))}
        >
          Import CSV, XLSX or JSON Lines
        </ChooseButton>
        <Text size="sm" c="dimmed" ml="auto">
          {formatCount(cases.length, 'case')}
        </Text>
        {pages > 1 && (
          <Pagination
            size="sm"
            withControls={false}
            total={pages}
            value={from / PAGE + 1}
            onChange={setPage}
          />
        )}
      </Group>
    </Stack>
  );
}
