// Which runs count, as SQL over an alias of `runs`. Each is a plain conjunction, so the planner can match it to an index.

/** Real work, whose output others may read and whose failure someone must see to: no rehearsal, and no run of a draft. */
export function isRealRun(run: string): string {
  return `(${run}.rehearsal IS NULL AND NOT ${run}.of_draft)`;
}

/** In a definition's history, as an evaluation's case or a draft's run is too. A trial or a replay is shown only where it was made. */
export function isListedRun(run: string): string {
  return `${run}.trigger NOT IN ('trial', 'replay')`;
}
