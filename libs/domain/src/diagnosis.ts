/** One line of `forge doctor`. */
export interface Diagnosis {
  check: string;
  status: 'ok' | 'warning' | 'failed';
  /** What was found and, unless it is well, what to do. */
  message: string;
}

export function diagnosis(
  check: string,
  well: string,
  fault: string | false | undefined,
  status: Diagnosis['status'] = 'failed',
): Diagnosis {
  return fault ? { check, status, message: fault } : { check, status: 'ok', message: well };
}
