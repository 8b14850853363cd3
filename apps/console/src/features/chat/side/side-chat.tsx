import { ActionIcon, CloseButton, Group, Pill } from '@mantine/core';
import { useSessionStorage } from '@mantine/hooks';
import { MessageSquare, SquarePen } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { readError } from '../../../api/errors';
import { useLoad } from '../../../api/query';
import { useSession } from '../../../app/session';
import { EmptyState } from '../../../ui/states';
import { WhenLoaded } from '../../../ui/when-loaded';
import { RunnablePicker } from '../../definitions/runnable-picker';
import { ChatMenu } from '../chat-menu';
import { ChatPartnerDocument, PageLabelDocument } from '../chat.generated';
import { Conversation, NewConversation } from '../conversation';
import { type PageRef, useOpenPage } from './page';
import classes from './side-chat.module.css';

interface Talk {
  name?: string;
  id?: string;
}

/** A chat beside whatever page is open. It lasts through moving about, and through a reload. */
export function SideChat({ onClose }: { onClose: () => void }): ReactNode {
  const { user, workspace } = useSession();
  const key = `forge.chat.${workspace.id}.${user.id}`;
  const [{ name, id }, setTalk] = useSessionStorage<Talk>({
    key,
    defaultValue: {},
    getInitialValueInEffect: false,
  });
  return (
    <aside aria-label="Chat" className={classes.panel}>
      <Group gap={6} wrap="nowrap">
        <RunnablePicker
          aria-label="Chat with"
          placeholder="Choose an agent"
          flex={1}
          allowDeselect={false}
          value={name ?? null}
          onChange={(chosen) => setTalk({ name: chosen ?? undefined })}
        />
        <ActionIcon
          variant="default"
          size={36}
          aria-label="New chat"
          disabled={!id}
          onClick={() => setTalk({ name })}
        >
          <SquarePen />
        </ActionIcon>
        <ChatMenu conversationId={id} label="More for this chat" />
        <CloseButton aria-label="Close the chat" onClick={onClose} />
      </Group>
      {name ? (
        <Talking key={name} name={name} id={id} onBegun={(begun) => setTalk({ name, id: begun })} />
      ) : (
        <EmptyState icon={MessageSquare} title="Ask about this page">
          The agent that you choose is told of the issue, run or canvas that you have open.
        </EmptyState>
      )}
    </aside>
  );
}

function Talking({ name, id, onBegun }: Talk & { name: string; onBegun: (id: string) => void }): ReactNode {
  const query = useLoad(ChatPartnerDocument, { name }, { cache: false });
  const page = useOpenPage();
  const [removed, setRemoved] = useState<string>();
  const context = page?.id === removed ? undefined : page;
  return (
    <>
      {context && <Chip key={context.id} page={context} onRemove={() => setRemoved(context.id)} />}
      <WhenLoaded query={query}>
        {({ definition: partner }) =>
          id ? (
            <Conversation key={id} partner={partner} context={context} id={id} />
          ) : (
            <NewConversation partner={partner} context={context} onBegun={onBegun} />
          )
        }
      </WhenLoaded>
    </>
  );
}

function Chip({ page, onRemove }: { page: PageRef; onRemove: () => void }): ReactNode {
  const { data, error } = useLoad(PageLabelDocument, { page });
  // Such as a run of Forge's, which no agent is told of.
  const isWithheld = error !== undefined && readError(error).code === 'FORBIDDEN';
  useEffect(() => void (isWithheld && onRemove()), [isWithheld, onRemove]);
  return (
    <div role="group" aria-label="Goes with your message">
      <Pill
        withRemoveButton
        onRemove={onRemove}
        removeButtonProps={{ 'aria-label': 'Leave this page out', 'aria-hidden': false, tabIndex: 0 }}
      >
        {data?.pageContext.label ?? 'This page'}
      </Pill>
    </div>
  );
}
