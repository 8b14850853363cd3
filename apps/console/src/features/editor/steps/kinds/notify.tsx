import type { ReactNode } from 'react';
import { STEP_LOOKS } from '../../../definitions/step-kinds';
import { ChannelField } from '../../fields/pickers';
import { TemplateField } from '../../fields/template-field';
import type { KindEditor } from './kind';

export const notify: KindEditor<'notify'> = {
  ...STEP_LOOKS.notify,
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
