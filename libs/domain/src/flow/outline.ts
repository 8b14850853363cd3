export interface RetryOutline {
  attempts: number;
  delayMs: number;
}

export interface StepOutline {
  id: string;
  timeoutMs?: number;
  retry?: RetryOutline;
  /** Present on a step with `each`. */
  fanOut?: { concurrency: number; stopOnError: boolean };
}

/** What a workflow needs to steer a run: ids and numbers, none of the definition's text. */
export interface Outline {
  steps: StepOutline[];
  maxSteps: number;
}
