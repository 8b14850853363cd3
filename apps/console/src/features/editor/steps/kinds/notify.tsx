import { Bell } from 'lucide-react';
import type { ReactNode } from 'react';
import { TextField } from '../../fields/basic';
import type { KindEditor } from './kind';

export const notify: KindEditor<'notify'> = {
  label: 'Notify',
  hint: 'Post a message to a channel',
  icon: Bell,
  blank: { notify: { channel: '', text: '' } },
  summary: ({ notify: { channel, text } }) => `${channel}: ${text}`,
  Form({ slot }): ReactNode {
    const post = slot.at('notify');
    return (
      <>
        <TextField slot={post.at('channel')} label="Channel" required />
        <TextField slot={post.at('text')} label="Message" required />
      </>
    );
  },
};
