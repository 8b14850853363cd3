import { COPILOT, type CopilotSettings, hasEnded, isJsonObject } from '@forge/domain';
import { useNavigate, useParams, useSearch } from '@tanstack/react-router';
import { Plus, Sparkles } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client } from '../../api/client';
import { useLive } from '../../api/live';
import { useLoad } from '../../api/query';
import { ButtonLink } from '../../ui/links';
import { Page } from '../../ui/page';
import { EmptyState, ErrorNote, Note } from '../../ui/states';
import { Unloaded } from '../../ui/when-loaded';
import { ChatMenu } from '../chat/chat-menu';
import classes from '../chat/chat.module.css';
import { Composer, type Message } from '../chat/composer';
import { History } from '../chat/history';
import { Turns } from '../chat/thread';
import { RunsChangedDocument } from '../runs/list.generated';
import { CancelRunDocument } from '../runs/run.generated';
import { variableFields } from '../runs/variable-fields';
import { useVersionChoice } from '../runs/version-choice';
import { NoModelNotice } from '../settings/models/no-model-notice';
import { ForgePartnerDocument, ForgeThreadDocument, SendInForgeDocument } from './forge.generated';
import { type Choice, Menus } from './menus';

const AT_FIRST: Choice = { name: COPILOT, model: null, servers: [], collections: [] };

export function ForgePage(): ReactNode {
  const { id } = useParams({ strict: false });
  const { after } = useSearch({ from: '/app/forge' });
  const actions = (
    <>
      <ButtonLink to="/forge" activeOptions={{ exact: true }} variant="default" leftSection={<Plus />}>
        New conversation
      </ButtonLink>
      <ChatMenu conversationId={id} />
    </>
  );
  return (
    <Page title="Forge" width="full" actions={id && actions}>
      <div className={classes.panes}>
        <div className={classes.side}>
          <History name={COPILOT} title="History" after={after} />
        </div>
        <div className={classes.chat}>{id ? <Thread key={id} id={id} /> : <Opening />}</div>
      </div>
    </Page>
  );
}

function Opening(): ReactNode {
  const navigate = useNavigate();
  return (
    <>
      <div className={classes.opening}>
        <EmptyState icon={Sparkles} title="Ask Forge about your workspace">
          It looks things up as you, tries your agents, and proposes changes for you to allow or deny.
        </EmptyState>
      </div>
      <NoModelNotice />
      <Writer start={AT_FIRST} onSent={(id) => navigate({ to: '/forge/$id', params: { id } })} />
    </>
  );
}

function Thread({ id }: { id: string }): ReactNode {
  const { data, error, refresh } = useLoad(ForgeThreadDocument, { id }, { cache: false });
  useLive(RunsChangedDocument, refresh);
  const [scroller, setScroller] = useState<HTMLDivElement | null>(null);
  if (!data) return <Unloaded error={error} refresh={refresh} />;
  const settings: CopilotSettings | null = data.conversation.settings;
  if (!settings) return <Note tone="bad">That conversation is not with Forge.</Note>;
  const last = data.runs.nodes[0];
  function showNewest(): void {
    refresh();
    scroller?.scrollTo({ top: 0 });
  }
  return (
    <>
      <div ref={setScroller} role="log" aria-label="Conversation" tabIndex={0} className={classes.scroller}>
        <div className={classes.thread}>
          <Turns conversationId={id} lastId={last?.id} namesSteps={false} inForge />
        </div>
      </div>
      <Writer id={id} start={{ ...settings, name: last?.name ?? COPILOT }} onSent={showNewest} />
    </>
  );
}

/** The message box, and under it the menus that say who answers, and with what. */
function Writer({
  id,
  start,
  onSent,
}: {
  id?: string;
  start: Choice;
  onSent: (id: string) => unknown;
}): ReactNode {
  const [choice, setChoice] = useState(start);
  const { name, model, servers, collections } = choice;
  const isForge = name === COPILOT;
  const { data, error, refresh } = useLoad(
    ForgePartnerDocument,
    { name, isForge, id, isNew: !id },
    { cache: false },
  );
  useLive(RunsChangedDocument, refresh);
  const last = data?.runs?.nodes.find((run) => run.name === name);
  const given = isJsonObject(last?.vars) ? last.vars : {};
  const { asked, document, control } = useVersionChoice(isForge ? undefined : data?.definition, last);
  const fields = variableFields(document?.variables).filter(
    (field) => !last || (field.required && !Object.hasOwn(given, field.name)),
  );

  async function send(message: Message): Promise<string | undefined> {
    const sent = await client.mutate({
      mutation: SendInForgeDocument,
      variables: { ...message, name, ...asked, conversationId: id, model, servers, collections },
    });
    refresh();
    const conversation = sent.data?.sendInForge.conversationId;
    if (conversation) await onSent(conversation);
    return conversation;
  }
  const stop =
    last && !hasEnded(last.status)
      ? (): Promise<void> =>
          client.mutate({ mutation: CancelRunDocument, variables: { id: last.id } }).then(refresh)
      : undefined;
  return (
    <>
      <ErrorNote error={error} />
      {control}
      <Composer
        toForge={isForge}
        place={id ?? 'forge'}
        fields={fields}
        onSend={send}
        onStop={stop}
        mayInterrupt={isForge && last?.status === 'waiting'}
      />
      <Menus choice={choice} onChange={setChoice} />
    </>
  );
}
