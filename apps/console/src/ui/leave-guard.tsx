import { type ReactNode, use, useEffect, useImperativeHandle } from 'react';
import { DialogForm, type FormState, holdUnsaved, OutlivesPage } from './unsaved';

/** Put it in any form. While that has changes, leaving the page or closing the dialog around it asks first. */
export function LeaveGuard({ isDirty, isBusy }: FormState): ReactNode {
  const outlivesPage = use(OutlivesPage);
  useImperativeHandle(use(DialogForm), () => ({ isDirty, isBusy }), [isDirty, isBusy]);
  // Saving may itself lead to another page.
  const isUnsaved = isDirty && !isBusy;
  useEffect(() => (isUnsaved ? holdUnsaved(outlivesPage) : undefined), [isUnsaved, outlivesPage]);
  return null;
}
