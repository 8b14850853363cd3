export interface Script {
  code: string;
  /** A JSON object of the names that it reads. */
  names: string;
  processorMs: number;
  clockMs: number;
}

export type Ending =
  /** The value is JSON. */
  | { kind: 'returned'; value: string }
  | { kind: 'failed'; message: string }
  | { kind: 'outOfTime'; by: 'processor' | 'clock' };

export type Outcome = Ending & { log: string };
