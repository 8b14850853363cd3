import type { ReactNode } from 'react';
import classes from './listing.module.css';

/** Code with the numbers of its lines, which its errors name. */
export function Listing({ code }: { code: string }): ReactNode {
  const lines = code.trimEnd().split('\n');
  return (
    <div className={classes.listing} role="group" aria-label="Code" tabIndex={0}>
      <pre aria-hidden>{lines.map((_line, index) => index + 1).join('\n')}</pre>
      <pre>{lines.join('\n')}</pre>
    </div>
  );
}
