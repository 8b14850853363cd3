export const RUN_WORKFLOW = 'run';
export const SWEEP_WORKFLOW = 'sweep';

/** Tells a run to look at Postgres again. It carries a key and no authority. */
export const WAKE_SIGNAL = 'wake';
