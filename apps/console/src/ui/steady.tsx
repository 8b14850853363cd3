import { createContext, type ReactNode, use, useEffect, useState } from 'react';

const STEADY_MS = 500;

/** The ids of the rows above, in every list that this is in. When they change, it has moved. */
const RowsAbove = createContext('');

interface Props<Row> {
  rows: Row[];
  children: (row: Row) => ReactNode;
}

/** A live list whose rows have buttons, which learn from `useSteady` that they have moved. */
export function MovingRows<Row extends { id: string }>({ rows, children }: Props<Row>): ReactNode {
  const outer = use(RowsAbove);
  const ids = rows.map(({ id }) => id);
  return rows.map((row, index) => (
    <RowsAbove key={row.id} value={[outer, ...ids.slice(0, index)].join()}>
      {children(row)}
    </RowsAbove>
  ));
}

/** False for a moment after something has appeared, moved or changed, while a click may be aimed at what was there. */
export function useSteady(revision: number | string): boolean {
  const state = `${revision} ${use(RowsAbove)}`;
  const [steady, setSteady] = useState<string>();
  useEffect(() => {
    const timer = setTimeout(() => setSteady(state), STEADY_MS);
    return () => {
      clearTimeout(timer);
      setSteady(undefined);
    };
  }, [state]);
  return steady === state;
}
