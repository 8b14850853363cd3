import type { Look } from '@forge/domain';
import { useWindowEvent } from '@mantine/hooks';
import { type ReactNode, useEffect, useRef } from 'react';
import classes from './embeds.module.css';

/** The real chat. With `look`, as settings that are not saved yet would have it. */
export function Preview({ embedKey, look }: { embedKey: string; look?: Look }): ReactNode {
  const frame = useRef<HTMLIFrameElement>(null);
  const show = (): void => frame.current?.contentWindow?.postMessage({ look }, location.origin);
  useEffect(show);
  useWindowEvent(
    'message',
    ({ source, data }) => source === frame.current?.contentWindow && data === 'ready' && show(),
  );
  return (
    <iframe
      ref={frame}
      title="Preview"
      src={`/embed/${embedKey}?preview`}
      referrerPolicy="origin"
      className={classes.preview}
    />
  );
}
