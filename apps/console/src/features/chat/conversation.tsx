import { allStepsOf, engineOf, hasEnded, isJsonObject, type Runnable } from '@forge/domain';
import { MessageSquare } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import { client } from '../../api/client';
import { useLive } from '../../api/live';
import { useLoad } from '../../api/query';
import { useSession } from '../../app/session';
import { EmptyState, Note } from '../../ui/states';
import { Unloaded } from '../../ui/when-loaded';
import { RunsChangedDocument } from '../runs/list.generated';
import { CancelRunDocument } from '../runs/run.generated';
import { variableFields } from '../runs/variable-fields';
import { useVersionChoice } from '../runs/version-choice';
import { NoModelNotice } from '../settings/models/no-model-notice';
import { type ChatPartnerQuery, LastTurnDocument, SendMessageDocument } from './chat.generated';
import classes from './chat.module.css';
import { Composer, type Message } from './composer';
import type { PageRef } from './side/page';
import { Turns } from './thread';

export type Partner = ChatPartnerQuery['definition'];

interface Props {
  partner: Partner;
  /** The page that goes with the next message. */
  context?: PageRef;
}

function needsModel(definition: Runnable): boolean {
  const isOutside = definition.kind === 'agent' && (engineOf(definition) === 'runs' || definition.connection);
  return !isOutside && allStepsOf(definition).some((step) => 'prompt' in step);
}

export function NewConversation({
  partner,
  context,
  onBegun,
}: Props & { onBegun: (id: string) => unknown }): ReactNode {
  const { name, title, description } = partner;
  const { asked, document, control } = useVersionChoice(partner);

  async function send(message: Message): Promise<string | undefined> {
    const { data } = await client.mutate({
      mutation: SendMessageDocument,
      variables: { name, ...asked, context, ...message },
    });
    const id = data?.sendMessage.conversationId;
    if (id) await onBegun(id);
    return id ?? undefined;
  }

  return (
    <>
      <div className={classes.opening}>
        <EmptyState icon={MessageSquare} title={`Chat with ${title ?? name}`}>
          {description}
        </EmptyState>
      </div>
      {document && needsModel(document) && <NoModelNotice />}
      {control}
      <Composer place={`chat/${name}`} fields={variableFields(document?.variables)} onSend={send} />
    </>
  );
}

export function Conversation({ partner, context, id }: Props & { id: string }): ReactNode {
  const { user } = useSession();
  const { data, error, refresh } = useLoad(LastTurnDocument, { id }, { cache: false });
  useLive(RunsChangedDocument, refresh);
  const scroller = useRef<HTMLDivElement>(null);
  const last = data?.runs.nodes[0];
  const { asked, document, control } = useVersionChoice(partner, last);
  if (!data) return <Unloaded error={error} refresh={refresh} />;
  if (!last || data.conversation.definitionId !== partner.id)
    return <Note tone="bad">That conversation is not with {partner.name}.</Note>;

  const { variables, steps } = document ?? {};
  // A newer version can need one that the conversation has never had.
  const given = isJsonObject(last.vars) ? last.vars : {};
  const missing = variableFields(variables).filter(
    ({ name, required }) => required && !Object.hasOwn(given, name),
  );

  async function send(message: Message): Promise<string> {
    await client.mutate({
      mutation: SendMessageDocument,
      variables: { name: partner.name, conversationId: id, ...asked, context, ...message },
    });
    refresh();
    scroller.current?.scrollTo({ top: 0 });
    return id;
  }
  const stop = (): Promise<void> =>
    client.mutate({ mutation: CancelRunDocument, variables: { id: last.id } }).then(refresh);

  return (
    <>
      <div ref={scroller} role="log" aria-label="Conversation" tabIndex={0} className={classes.scroller}>
        <div className={classes.thread}>
          <Turns conversationId={id} lastId={last.id} namesSteps={Boolean(steps?.length)} />
        </div>
      </div>
      {last.actor.id === user.id ? (
        <>
          {control}
          <Composer
            place={id}
            fields={missing}
            onSend={send}
            onStop={hasEnded(last.status) ? undefined : stop}
          />
        </>
      ) : (
        <Note tone="neutral">This is {last.actor.name}'s conversation. Only they can write in it.</Note>
      )}
    </>
  );
}
