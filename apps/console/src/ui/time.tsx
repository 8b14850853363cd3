import { type ReactNode, useState, useSyncExternalStore } from 'react';
import { formatRelative, formatSpan } from './format';

const exact = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'long' });
const inLog = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

/** By this browser's clock, with its zone. */
export const formatExact = (at: string): string => exact.format(new Date(at));

const listeners = new Set<() => void>();
let now = Date.now();
setInterval(() => {
  now = Date.now();
  for (const listener of listeners) listener();
}, 1000);

function onTick(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** One clock serves every time on the page, and each renders only when its words change. */
function useClock(words: (now: number) => string): string {
  return useSyncExternalStore(onTick, () => words(now));
}

const wholeSeconds = (ms: number): string => (ms < 1000 ? '0s' : formatSpan(ms - (ms % 1000)));

/** A tap or a click shows the exact time too, as a phone has no hover. */
function Time({ at, words }: { at: string; words: string }): ReactNode {
  const [isExact, setExact] = useState(false);
  const inFull = formatExact(at);
  return (
    <time
      dateTime={at}
      title={inFull}
      onClick={({ currentTarget }) => setExact(!isExact && !currentTarget.closest('a, button'))}
    >
      {isExact ? `${words} (${inFull})` : words}
    </time>
  );
}

/** For a log, whose times are compared with another system's. */
export function ExactTime({ at }: { at: string }): ReactNode {
  return (
    <time dateTime={at} title={formatExact(at)}>
      {inLog.format(new Date(at))}
    </time>
  );
}

/** "5 minutes ago", with the exact time on hover. */
export function RelativeTime({ at }: { at: string }): ReactNode {
  return <Time at={at} words={useClock((time) => formatRelative(Date.parse(at) - time))} />;
}

/** "2d 4h", counting down, with the exact time on hover. */
export function TimeLeft({ until }: { until: string }): ReactNode {
  return <Time at={until} words={useClock((time) => wholeSeconds(Date.parse(until) - time))} />;
}

/** How long something took or, while `to` is null, has taken so far. */
export function Elapsed({ from, to }: { from: string | null; to: string | null }): ReactNode {
  return useClock((time) => {
    if (!from) return '–';
    return to ? formatSpan(Date.parse(to) - Date.parse(from)) : wholeSeconds(time - Date.parse(from));
  });
}
