import { Menu } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { Sparkles } from 'lucide-react';
import type { ReactNode } from 'react';
import { useHasRole } from '../../app/session';
import { MoreMenu } from '../../ui/action-menu';
import { SaveAsAgentDialog } from './save-as-agent';

interface Props {
  /** Undefined until the first message. */
  conversationId: string | undefined;
  label?: string;
  /** More `Menu.Item`s. */
  children?: ReactNode;
}

/** The three-dot menu of any chat. */
export function ChatMenu({ conversationId, label, children }: Props): ReactNode {
  const builds = useHasRole('builder');
  const [saving, { open, close }] = useDisclosure();
  if (!builds && !children) return null;
  return (
    <>
      <MoreMenu label={label}>
        {builds && (
          <Menu.Item leftSection={<Sparkles />} disabled={!conversationId} onClick={open}>
            Save as agent
          </Menu.Item>
        )}
        {children}
      </MoreMenu>
      {saving && conversationId && <SaveAsAgentDialog conversationId={conversationId} onClose={close} />}
    </>
  );
}
