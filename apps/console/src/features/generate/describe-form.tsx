import { Button, Group, Stack, Textarea } from '@mantine/core';
import { useForm } from '@mantine/form';
import { useNavigate } from '@tanstack/react-router';
import { Sparkles } from 'lucide-react';
import type { ReactNode } from 'react';
import { client } from '../../api/client';
import { useSubmit } from '../../ui/form';
import { useKeeping, useKeptText } from '../../ui/kept-text';
import { ButtonLink } from '../../ui/links';
import { ErrorNote } from '../../ui/states';
import { ModelSelect, ModelWarning } from '../editor/model-select';
import { GenerateFromDescriptionDocument } from './generate.generated';

interface Props {
  description?: string;
  /** The description is then optional guidance. */
  conversationId?: string | null;
}

export function SkipLink(): ReactNode {
  return (
    <ButtonLink to="/new/agent" search={{ step: 'general' }} variant="default">
      Skip and create manually
    </ButtonLink>
  );
}

export function DescribeForm({ description = '', conversationId }: Props): ReactNode {
  const navigate = useNavigate();
  const kept = useKeptText(`describe/${conversationId ?? description}`);
  const form = useForm<{ description: string; model: string | undefined }>({
    initialValues: { description: kept.first || description, model: undefined },
    validate: {
      description: (text) => (text.trim() || conversationId ? null : 'Say what the agent should do.'),
    },
  });
  useKeeping(kept, form.values.description === description ? '' : form.values.description);
  const { onSubmit, busy, error } = useSubmit(form, async (values) => {
    const variables = { ...values, conversationId };
    const { data } = await client.mutate({ mutation: GenerateFromDescriptionDocument, variables });
    kept.keep('');
    if (data) await navigate({ to: '/generations/$id', params: { id: data.generateAgent.id } });
  });
  const { model } = form.values;
  return (
    <form onSubmit={onSubmit}>
      <Stack>
        <Textarea
          label={conversationId ? 'Guidance' : 'What should it do?'}
          placeholder="Research a topic on the web, save the findings to a file, and ask me before it sends anything."
          autosize
          minRows={5}
          maxRows={16}
          autoFocus={!description}
          readOnly={busy}
          {...form.getInputProps('description')}
        />
        <ModelSelect
          label="Model that drafts it"
          placeholder={conversationId ? 'The conversation’s' : undefined}
          value={model}
          onChange={(name) => form.setFieldValue('model', name)}
        />
        {(model ?? !conversationId) && <ModelWarning name={model} />}
        <ErrorNote error={error} />
        <Group justify="end" gap="xs">
          <SkipLink />
          <Button type="submit" leftSection={<Sparkles />} loading={busy}>
            Create my agent
          </Button>
        </Group>
      </Stack>
    </form>
  );
}
