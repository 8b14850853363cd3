import { Bell } from 'lucide-react';
import type { ReactNode } from 'react';
import { ChannelField } from '../../fields/pickers';
import { TemplateField } from '../../fields/template-field';
import type { KindEditor } from './kind';

export const notify: KindEditor<'notify'> = {
  label: 'Notify',
  icon: Bell,
  hint: 'Post a message to a channel',
  blank: { notify: { channel: '', text: '' } },
  summary: ({ notify: { channel, text } }) => `${channel}: ${text}`,
  Form({ slot }): ReactNode {
    const post = slot.at('notify');
    return (
      <>
        <ChannelField slot={post.at('channel')} label="Channel" required />
        <TemplateField slot={post.at('text')} label="Message" required />
      </>
    );
  },
};
