import { pathOfRuns, type RunFilter } from '@forge/domain';
import { Button } from '@mantine/core';
import { Download } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { fetchFile } from '../../../api/upload';
import { download } from '../../../ui/download';
import { notifyError } from '../../../ui/notify';

export function ExportButton({ filter }: { filter: RunFilter }): ReactNode {
  const [busy, setBusy] = useState(false);
  function save(): void {
    setBusy(true);
    fetchFile(pathOfRuns(filter, '/exports/runs.csv'))
      .then((content) => download('runs.csv', content))
      .catch(notifyError)
      .finally(() => setBusy(false));
  }
  return (
    <Button variant="default" leftSection={<Download />} loading={busy} onClick={save}>
      Export CSV
    </Button>
  );
}
