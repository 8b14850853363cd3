import { useEffect, useEffectEvent } from 'react';
import { useSession } from '../app/session';

interface KeptText {
  /** What the box held when it was last left. */
  first: string;
  /** Also works once the box has gone. Default `place`: its own. */
  keep: (text: string, place?: string) => void;
}

/** Text that is typed and not sent, which lasts through Back and a reload in this tab. `place` names its box. */
export function useKeptText(own: string): KeptText {
  const { user, workspace } = useSession();
  const keyOf = (place: string): string => `forge.typed.${workspace.id}.${user.id}.${place}`;
  return {
    first: sessionStorage.getItem(keyOf(own)) ?? '',
    keep(text, place = own) {
      sessionStorage.removeItem(keyOf(place));
      try {
        if (text) sessionStorage.setItem(keyOf(place), text);
      } catch {
        // It is too long for the browser to keep. The box still has it.
      }
    },
  };
}

/** Keeps the text whenever it changes. */
export function useKeeping({ keep }: KeptText, text: string): void {
  const store = useEffectEvent(keep);
  useEffect(() => store(text), [text]);
}

/** What was typed after `sent` left. */
export function typedSince(sent: string, now: string): string {
  return now.startsWith(sent) ? now.slice(sent.length) : now;
}
