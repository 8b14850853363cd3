import type { Stack } from './stack';

/** Copies a run's one visit until it has `count`, as the engine would take a minute. Visit n is of step `s${(n - 1) % steps}`. */
export async function copyVisits(stack: Stack, runId: string, count: number, steps: number): Promise<void> {
  await stack.sql(
    `INSERT INTO run_visits SELECT copy.* FROM run_visits v, generate_series(2, $2::int) n,
       json_populate_record(v, json_build_object('number', n, 'step_id', 's' || (n - 1) % $3::int)) copy WHERE v.run_id = $1`,
    [runId, count, steps],
  );
}
