import { CHANNEL_TYPES, type ChannelType, type DefinitionOf } from '@forge/domain';
import { Autocomplete, Button, Checkbox, Group, NativeSelect, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { type ReactNode, useState } from 'react';
import { useLoad } from '../../../api/query';
import { type BaseVersion, useWriteDefinition } from '../../definitions/write';
import { ConnectionDialog } from '../connection-dialog';
import { SecretDialog } from '../secret-dialog';
import { SecretsDocument } from '../secrets.generated';

export type Channel = DefinitionOf<'channel'>;

export const CHANNEL_NAMES: Record<ChannelType, string> = {
  email: 'Email',
  slack: 'Slack',
  webhook: 'Signed webhook',
};

interface Props {
  channel: Channel;
  /** Absent for a new one. */
  base?: BaseVersion;
  onSaved: () => void;
  onClose: () => void;
}

export function ChannelDialog({ channel, base, onSaved, onClose }: Props): ReactNode {
  const secrets = useLoad(SecretsDocument, { first: 100 });
  const [making, setMaking] = useState<'url' | 'signingSecret'>();
  const write = useWriteDefinition(base);
  const form = useForm({
    initialValues: {
      name: channel.name,
      type: channel.type,
      to: channel.to?.join(', ') ?? '',
      url: typeof channel.url === 'object' ? channel.url.secret : (channel.url ?? ''),
      signingSecret: channel.signingSecret?.secret ?? '',
      allowUntrusted: channel.allowUntrusted ?? false,
    },
  });
  const { type } = form.values;

  async function save(values: typeof form.values): Promise<void> {
    const url = values.url.trim();
    const document: Channel = {
      ...channel,
      name: values.name.trim(),
      type,
      to: type === 'email' ? values.to.split(/[\s,;]+/).filter(Boolean) : undefined,
      url: type === 'email' ? undefined : url.includes('://') ? url : { secret: url },
      signingSecret: type === 'webhook' ? { secret: values.signingSecret.trim() } : undefined,
      allowUntrusted: values.allowUntrusted || undefined,
    };
    await write(document).finally(onSaved);
    onClose();
  }

  // One dialog at a time. The form keeps its values meanwhile.
  if (making) {
    const saved = (name: string): void => {
      form.setFieldValue(making, name);
      secrets.refresh();
    };
    return <SecretDialog name="" onSaved={saved} onClose={() => setMaking(undefined)} />;
  }
  const secretField = (field: 'url' | 'signingSecret', label: string, description: string): ReactNode => (
    <Autocomplete
      label={label}
      description={description}
      data={secrets.data?.secrets.nodes.map(({ name }) => name)}
      inputContainer={(input) => (
        <Group gap="xs" align="end" wrap="nowrap">
          <div style={{ flex: 1 }}>{input}</div>
          <Button
            variant="default"
            aria-label={`New secret for the ${label.toLowerCase()}`}
            onClick={() => setMaking(field)}
          >
            New secret
          </Button>
        </Group>
      )}
      {...form.getInputProps(field)}
    />
  );
  return (
    <ConnectionDialog
      savedAs={base ? channel.name : undefined}
      newTitle="New channel"
      nameHint="What notification lists and steps call it"
      form={form}
      onSubmit={save}
      onClose={onClose}
    >
      <NativeSelect
        label="Type"
        data={CHANNEL_TYPES.map((value) => ({ value, label: CHANNEL_NAMES[value] }))}
        {...form.getInputProps('type')}
      />
      {type === 'email' && (
        <TextInput label="To" placeholder="ops@example.com, desk@example.com" {...form.getInputProps('to')} />
      )}
      {type === 'slack' &&
        secretField('url', 'Address', 'The secret that holds the incoming webhook’s address')}
      {type === 'webhook' &&
        secretField('url', 'Address', 'An http or https address, or a secret that holds one')}
      {type === 'webhook' &&
        secretField('signingSecret', 'Signing key', 'The secret that the receiver checks signatures with')}
      <Checkbox
        label="Allow untrusted use"
        description="Steps that no admin has reviewed can post to it too."
        {...form.getInputProps('allowUntrusted', { type: 'checkbox' })}
      />
    </ConnectionDialog>
  );
}
