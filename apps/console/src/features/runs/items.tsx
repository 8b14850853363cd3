import { Group, Pagination, Stack, Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { useLoad } from '../../api/query';
import { formatCount } from '../../ui/format';
import { Labelled } from '../../ui/page';
import { ErrorNote } from '../../ui/states';
import { StatusBadge, STATUSES, StatusIcon } from '../../ui/status';
import { Elapsed } from '../../ui/time';
import { useRefreshOn, type Visit } from './live-run';
import { PlaceLink } from './place';
import { ItemsDocument } from './run.generated';
import classes from './run.module.css';

const PAGE_SIZE = 20;

/** The items of a visit that fans out. */
export function Items({ visit: { runId, number, itemCounts } }: { visit: Visit }): ReactNode {
  const [page, setPage] = useState(1);
  const after = page > 1 ? String((page - 1) * PAGE_SIZE - 1) : null;
  const { data, error, refresh } = useLoad(
    ItemsDocument,
    { id: runId, number, first: PAGE_SIZE, after },
    { cache: false },
  );
  useRefreshOn((event) => event.visit === number, refresh);
  const total = itemCounts.reduce((sum, { count }) => sum + count, 0);
  return (
    <Labelled label={formatCount(total, 'item')}>
      <Stack gap="xs">
        <Group gap={6}>
          {itemCounts.map(({ status, count }) => (
            <StatusBadge
              key={status}
              status={status}
              label={`${formatCount(count)} ${STATUSES[status].label.toLowerCase()}`}
            />
          ))}
        </Group>
        <ErrorNote error={error} />
        <div className={classes.rows}>
          {data?.run.visit?.items.nodes.map(({ item, status, startedAt, endedAt, error: failure }) => (
            <PlaceLink
              key={item}
              runId={runId}
              place={{ visit: number, item: item ?? undefined }}
              className={classes.rowHead}
            >
              <StatusIcon status={status} />
              Item {(item ?? 0) + 1}
              <Text span size="xs" c="dimmed" truncate className={classes.grow}>
                {failure?.message}
              </Text>
              <span className={classes.quiet}>
                <Elapsed from={startedAt} to={endedAt} />
              </span>
            </PlaceLink>
          ))}
        </div>
        <Pagination
          size="sm"
          total={Math.ceil(total / PAGE_SIZE)}
          value={page}
          onChange={setPage}
          withControls={false}
          hideWithOnePage
        />
      </Stack>
    </Labelled>
  );
}
