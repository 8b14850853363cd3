import { type BulkAction, type RunFilter, statusesOfBulk } from '@forge/domain';
import { Button, Menu } from '@mantine/core';
import { Link, useNavigate } from '@tanstack/react-router';
import { ChevronDown, History, RotateCcw, Square } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client } from '../../../api/client';
import { useHasRole } from '../../../app/session';
import { notifyError } from '../../../ui/notify';
import { PreviewBulkDocument } from './bulk.generated';

interface Previewing {
  busy: boolean;
  /** Makes a preview, which changes no run, and goes to its page. */
  open: (action: BulkAction, filter: RunFilter, currentVersion?: boolean) => void;
}

export function usePreview({ replace = false } = {}): Previewing {
  const navigate = useNavigate();
  const [busy, setBusy] = useState(false);
  return {
    busy,
    open(action, filter, currentVersion) {
      setBusy(true);
      client
        .mutate({ mutation: PreviewBulkDocument, variables: { action, filter, currentVersion } })
        .then(
          ({ data }) =>
            data && navigate({ to: '/runs/bulk/$id', params: { id: data.previewBulk.id }, replace }),
        )
        .catch(notifyError)
        .finally(() => setBusy(false));
    },
  };
}

/** For a list of runs. */
export function BulkMenu({ filter }: { filter: RunFilter }): ReactNode {
  const { busy, open } = usePreview();
  if (!useHasRole('member')) return null;
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <Button variant="default" rightSection={<ChevronDown />} loading={busy}>
          Many at once
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Item
          leftSection={<RotateCcw />}
          disabled={!canTake('retry', filter)}
          onClick={() => open('retry', filter)}
        >
          Retry all that match…
        </Menu.Item>
        <Menu.Item
          leftSection={<Square />}
          disabled={!canTake('cancel', filter)}
          onClick={() => open('cancel', filter)}
        >
          Cancel all that match…
        </Menu.Item>
        <Menu.Divider />
        <Menu.Item component={Link} to="/runs/bulk" leftSection={<History />}>
          Earlier bulk operations
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}

function canTake(action: BulkAction, { status }: RunFilter): boolean {
  return statusesOfBulk(action, status).length > 0;
}

/** For a group of failures. */
export function RetryAllButton({ filter }: { filter: RunFilter }): ReactNode {
  const { busy, open } = usePreview();
  if (!useHasRole('member')) return null;
  return (
    <Button
      variant="default"
      size="xs"
      leftSection={<RotateCcw />}
      loading={busy}
      onClick={() => open('retry', filter)}
    >
      Retry all
    </Button>
  );
}
