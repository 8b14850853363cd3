import type { Look, TurnState, VisitorTurn } from '@forge/domain';
import { ArrowUp, SquarePen, X } from 'lucide-react';
import { type CSSProperties, memo, type ReactNode, useEffect, useRef, useState } from 'react';
import { isSafeToParse } from '../ui/markdown-limits';
import { RenderedMarkdown } from '../ui/rendered-markdown';
import { type Chat, useChat } from './use-chat';

const NOTICES: Partial<Record<TurnState, string>> = {
  reviewing: 'A person is looking at this. The reply will be here, even if you come back later.',
  declined: 'Sorry, this request could not go ahead.',
  limited: 'This chat has reached its limit for now. Please come back later.',
  cut: 'This reply was cut off before its end.',
  failed: 'Sorry, something went wrong. Please try again.',
};

const LEAVING = 'A person is still looking at your request. Start again without their reply?';

const close = (): void => parent.postMessage('close', '*');
const isPreview = new URLSearchParams(location.search).has('preview');

/** The console, and only that, can show how settings would look before they are saved. */
function useEditedLook(): Look | undefined {
  const [look, setLook] = useState<Look>();
  useEffect(() => {
    const onMessage = ({ origin, data }: MessageEvent<{ look?: Look } | null>): void =>
      void (origin === location.origin && data?.look && setLook(data.look));
    addEventListener('message', onMessage);
    parent.postMessage('ready', '*');
    return () => removeEventListener('message', onMessage);
  }, []);
  return look;
}

const Said = memo(function Said({ text }: { text: string }): ReactNode {
  return isSafeToParse(text) ? <RenderedMarkdown text={text} /> : <p className="plain">{text}</p>;
});

function Turn({ turn: { message, reply, state } }: { turn: VisitorTurn }): ReactNode {
  return (
    <>
      <div role="group" aria-label="You" className="own plain">
        {message}
      </div>
      <div role="group" aria-label="Reply" aria-busy={state === 'replying'} className="reply">
        {reply && <Said text={reply} />}
        {state === 'replying' && !reply && <span className="typing" role="img" aria-label="Writing" />}
        {state === 'answered' && !reply && <p className="notice">Done.</p>}
        {NOTICES[state] && <p className="notice">{NOTICES[state]}</p>}
      </div>
    </>
  );
}

function Composer({ chat: { send, busy }, look }: { chat: Chat; look: Look }): ReactNode {
  const [text, setText] = useState('');
  const input = useRef<HTMLTextAreaElement>(null);
  const blocked = busy || text.trim() === '';

  useEffect(() => {
    const focus = (): void => void (document.activeElement === document.body && input.current?.focus());
    // Only once the page has given the frame the focus, so that it takes it from nobody.
    if (document.hasFocus()) focus();
    addEventListener('focus', focus);
    return () => removeEventListener('focus', focus);
  }, []);

  async function submit(): Promise<void> {
    if (!blocked && (await send(text)))
      setText((now) => (now.startsWith(text) ? now.slice(text.length) : now));
  }

  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        void submit();
      }}
    >
      <textarea
        ref={input}
        aria-label="Message"
        placeholder="Write a message"
        rows={1}
        value={text}
        onChange={({ target }) => setText(target.value)}
        onKeyDown={(event) => {
          // An input method uses Enter to accept a word.
          if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
          event.preventDefault();
          void submit();
        }}
      />
      {text.length > 0.9 * look.messageChars && <small>{`${[...text].length}/${look.messageChars}`}</small>}
      <button aria-label="Send" aria-disabled={blocked}>
        <ArrowUp />
      </button>
    </form>
  );
}

export function Frame(): ReactNode {
  const chat = useChat();
  const { turns, refusal, busy } = chat;
  const look = useEditedLook() ?? chat.look;
  const isOver = refusal?.isFinal;
  const state = turns.at(-1)?.state;
  const style = {
    '--accent': look?.color,
    '--ink': look?.ink,
  } as CSSProperties;

  useEffect(() => {
    const onKey = ({ key, isComposing }: KeyboardEvent): void =>
      void (key === 'Escape' && !isComposing && close());
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, []);

  return (
    <main aria-label="Chat" data-mode={look?.mode} style={style}>
      <header>
        <h1>{look?.title ?? 'Chat'}</h1>
        {state && !isOver && (
          <button
            aria-label="New conversation"
            title="New conversation"
            disabled={state === 'replying'}
            onClick={() => (state !== 'reviewing' || confirm(LEAVING)) && chat.startOver()}
          >
            <SquarePen />
          </button>
        )}
        {!isPreview && (
          <button aria-label="Close" title="Close" onClick={close}>
            <X />
          </button>
        )}
      </header>
      <div role="log" aria-label="Conversation" tabIndex={0} className="scroller">
        {look && !isOver && (
          <div className="thread">
            {look.greeting && (
              <div className="reply">
                <Said text={look.greeting} />
              </div>
            )}
            {turns.length === 0 &&
              look.starters.map((starter, index) => (
                <button
                  key={index}
                  className="starter"
                  disabled={busy}
                  onClick={() => void chat.send(starter)}
                >
                  {starter}
                </button>
              ))}
            {turns.map((turn) => (
              <Turn key={turn.id} turn={turn} />
            ))}
          </div>
        )}
      </div>
      {refusal && (
        <p role="alert" className="refusal">
          {refusal.message}
        </p>
      )}
      {look && !isOver && <Composer chat={chat} look={look} />}
    </main>
  );
}
