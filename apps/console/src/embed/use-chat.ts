import { isOpenTurn, type Look, type VisitorTurn } from '@forge/domain';
import { useEffect, useRef, useState } from 'react';
import { asRefusal, followReply, leaveConversation, loadChat, type Refusal, sendMessage } from './api';
import { randomToken } from './token';

/** How soon a chat that is idle notices that its embed has been revoked. A message is refused at once. */
const IDLE_LOOK_MS = 10_000;
const RECONNECT_MS = 1000;

export interface Chat {
  look: Look | undefined;
  turns: VisitorTurn[];
  refusal: Refusal | undefined;
  /** A message is on its way, or is being answered. */
  busy: boolean;
  /** True if it was accepted. */
  send: (text: string) => Promise<boolean>;
  startOver: () => void;
}

export function useChat(): Chat {
  const [look, setLook] = useState<Look>();
  const [turns, setTurns] = useState<VisitorTurn[]>([]);
  const [refusal, setRefusal] = useState<Refusal>();
  const [sending, setSending] = useState(false);

  const unconfirmed = useRef<{ text: string; id: string }>(undefined);
  const last = turns.at(-1);
  const openId = last && isOpenTurn(last.state) ? last.id : undefined;
  const isOver = refusal?.isFinal === true;

  useEffect(() => {
    if (isOver) return undefined;
    let loaded = false;
    async function load(): Promise<void> {
      if (loaded && document.hidden) return;
      try {
        const chat = await loadChat();
        setLook(chat.look);
        // Later looks only check that it is still served: they could be older than a message that was just sent.
        if (loaded) return;
        loaded = true;
        setTurns(chat.turns);
        setRefusal(undefined);
      } catch (error) {
        if (!loaded || asRefusal(error).isFinal) setRefusal(asRefusal(error));
      }
    }
    void load();
    const timer = setInterval(() => void load(), IDLE_LOOK_MS);
    return () => clearInterval(timer);
  }, [isOver]);

  useEffect(() => {
    if (!openId || isOver) return undefined;
    const left = new AbortController();
    async function follow(id: string): Promise<void> {
      while (!left.signal.aborted) {
        await followReply(id, left.signal, ({ state, keep, add }) =>
          setTurns((all) =>
            all.map((turn) =>
              turn.id === id ? { ...turn, state, reply: turn.reply.slice(0, keep) + add } : turn,
            ),
          ),
        ).catch((error: unknown) => asRefusal(error).isFinal && setRefusal(asRefusal(error)));
        await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
      }
    }
    void follow(openId);
    return () => left.abort();
  }, [openId, isOver]);

  /** True if the server did it. If not, the reason stays until the next try. */
  async function attempt(request: () => Promise<void>): Promise<boolean> {
    setSending(true);
    try {
      await request();
      setRefusal(undefined);
      return true;
    } catch (error) {
      setRefusal(asRefusal(error));
      return false;
    } finally {
      setSending(false);
    }
  }

  const send = (text: string): Promise<boolean> =>
    attempt(async () => {
      const earlier = unconfirmed.current;
      // Sending the same again after a lost answer finds the first.
      unconfirmed.current = earlier?.text === text ? earlier : { text, id: randomToken() };
      const id = await sendMessage(unconfirmed.current);
      // An earlier try may have arrived, so only the server knows what the conversation holds.
      if (earlier) setTurns((await loadChat()).turns);
      else setTurns((all) => [...all, { id, message: text, reply: '', state: 'replying' }]);
      unconfirmed.current = undefined;
    });

  const startOver = (): void =>
    void attempt(async () => {
      await leaveConversation();
      unconfirmed.current = undefined;
      setTurns([]);
    });

  return { look, turns, refusal, busy: sending || openId !== undefined, send, startOver };
}
