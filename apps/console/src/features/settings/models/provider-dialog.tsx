import {
  freshName,
  LIMITS,
  PROVIDER_APIS,
  PROVIDER_PRESETS,
  type ProviderApi,
  type ProviderDefinition,
} from '@forge/domain';
import { NativeSelect, PasswordInput, SimpleGrid, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { type ReactNode, useRef, useState } from 'react';
import { client } from '../../../api/client';
import { FormDialog } from '../../../ui/form-dialog';
import { type BaseVersion, useWriteDefinition } from '../../definitions/write';
import { DeleteSecretDocument, SecretsDocument, SetSecretDocument } from '../secrets.generated';
import { Pairs } from '../tools/program-fields';
import { type Pair, pairFaults, pairsOf, settingsOf } from '../tools/server-form';
import { refreshModels } from './setup';
import { API_NAMES } from './words';

interface Values {
  name: string;
  api: ProviderApi;
  url: string;
  key: string;
  headers: Pair[];
}

interface Props {
  /** With its version, for one that exists. */
  saved?: { provider: ProviderDefinition; base: BaseVersion };
  onSaved: (name: string) => void;
  onClose: () => void;
}

const OTHER = { title: 'Another provider', name: '', api: 'chat', url: '', needsKey: false } as const;
const SERVICES = [...PROVIDER_PRESETS, OTHER];

const hostOf = (url: string): string | undefined =>
  URL.canParse(url.trim()) ? new URL(url.trim()).hostname || undefined : undefined;

/** Never the name of a secret that exists, whose value nobody could bring back. */
async function freeSecretName(provider: string): Promise<string> {
  const stem = freshName(`${provider.slice(0, 48)}_key`, []).toUpperCase();
  const variables = { search: stem, first: LIMITS.pageSize };
  const { data } = await client.query({ query: SecretsDocument, variables, fetchPolicy: 'no-cache' });
  return freshName(stem, data?.secrets.nodes.map(({ name }) => name) ?? []);
}

export function ProviderDialog({ saved, onSaved, onClose }: Props): ReactNode {
  const write = useWriteDefinition(saved?.base);
  const [service, setService] = useState(saved ? OTHER : SERVICES[0]!);
  const before: ProviderDefinition = saved?.provider ?? {
    kind: 'provider',
    name: service.name,
    api: service.api,
    url: service.url,
  };
  const keepsHost = (url: string): boolean => hostOf(url) === hostOf(before.url);
  const form = useForm<Values>({
    initialValues: {
      name: before.name,
      api: before.api,
      url: before.url,
      key: '',
      headers: pairsOf(before.headers),
    },
    validate: ({ name, url, key, headers }) => ({
      name: name.trim() ? null : 'Enter a name.',
      url: hostOf(url) ? null : 'Enter its address, starting with https://.',
      key: key.trim()
        ? null
        : service.needsKey
          ? 'Paste the key.'
          : before.apiKey && !keepsHost(url)
            ? 'Paste the key again. The present one is for the old host.'
            : null,
      ...pairFaults('headers', headers),
    }),
  });
  /** The secret that this form made, so that a second try makes no other. */
  const made = useRef<string>(undefined);

  async function storeKey({ name, url, key }: Values): Promise<string> {
    const present = keepsHost(url) ? before.apiKey?.secret : undefined;
    const secret = present ?? (made.current ??= await freeSecretName(name.trim()));
    const input = { name: secret, value: key.trim(), hosts: present ? undefined : [hostOf(url)!] };
    await client.mutate({ mutation: SetSecretDocument, variables: { input } });
    return secret;
  }

  async function save(values: Values): Promise<void> {
    const document: ProviderDefinition = {
      ...before,
      name: values.name.trim(),
      api: values.api,
      url: values.url.trim(),
      apiKey: values.key.trim() ? { secret: await storeKey(values) } : before.apiKey,
      headers: settingsOf(values.headers),
    };
    try {
      await write(document);
    } catch (error) {
      // Forge refuses to delete a secret that is in use, as it is when only the reply was lost.
      if (made.current)
        await client.mutate({ mutation: DeleteSecretDocument, variables: { name: made.current } }).then(
          () => (made.current = undefined),
          () => undefined,
        );
      throw error;
    } finally {
      refreshModels();
    }
    onSaved(document.name);
  }

  function choose(title: string): void {
    const chosen = SERVICES.find((each) => each.title === title) ?? OTHER;
    setService(chosen);
    form.setValues({ name: chosen.name, api: chosen.api, url: chosen.url });
    form.clearErrors();
  }

  return (
    <FormDialog
      title={saved ? `Edit ${before.name}` : 'Add a provider'}
      submitLabel="Save"
      form={form}
      onSubmit={save}
      onClose={onClose}
    >
      {!saved && (
        <SimpleGrid cols={2} spacing="sm">
          <NativeSelect
            label="Service"
            data={SERVICES.map(({ title }) => title)}
            value={service.title}
            onChange={({ target }) => choose(target.value)}
            data-autofocus
          />
          <TextInput label="Name" autoComplete="off" {...form.getInputProps('name')} />
        </SimpleGrid>
      )}
      <PasswordInput
        label="API key"
        description={
          before.apiKey
            ? `Leave it empty to keep the one in the secret ${before.apiKey.secret}.`
            : 'It is kept as a secret that goes only to this provider. A local server may need none.'
        }
        autoComplete="new-password"
        {...form.getInputProps('key')}
      />
      <TextInput
        label="Address"
        placeholder="https://models.example/v1"
        autoComplete="off"
        {...form.getInputProps('url')}
      />
      <NativeSelect
        label="It speaks"
        description="Most servers speak Chat Completions."
        data={PROVIDER_APIS.map((value) => ({ value, label: API_NAMES[value] }))}
        {...form.getInputProps('api')}
      />
      <Pairs form={form} field="headers" label="Headers" noun="header" />
    </FormDialog>
  );
}
