import type { Args } from './evidence';
import type { Kind } from './plan';

// A ticket, such as `basket-7`, names an order. A ref, such as `basket-7/pay/1`, names one side effect of it.

export const ticketOf = (ref: string): string => ref.split('/')[0]!;
export const stepOf = (ref: string): string => ref.split('/')[1]!;
/** The step with its visit or item: `pay/1`. */
export const placeOf = (ref: string): string => ref.slice(ref.indexOf('/') + 1);
/** Also of a ref. A schedule's ticket begins with the schedule's name. */
export const kindOf = (ticket: string): Kind => ticket.split('-')[0] as Kind;

/** Of an HTTP step's request, or of the post that assigns an issue. */
export function argsOfBody(body: string): Args {
  const { data, ...args } = JSON.parse(body);
  return data ? { ref: `${data.issue.title}/handoff/1`, amount: 0, run: data.runId } : args;
}

export function argsOfMail({ subject = '', text = '' }: { subject?: string; text?: string }): Args {
  const [amount, run] = text.trim().split(' ');
  return { ref: subject, amount: Number(amount), run };
}

/** What an approver is shown of a call. */
export function argsOfPreview({ http, sql, mail, args }: any): Args {
  if (http) return argsOfBody(http.body);
  if (sql) return { ref: sql.params[0], amount: sql.params[1] };
  return mail ? argsOfMail(mail) : args;
}
