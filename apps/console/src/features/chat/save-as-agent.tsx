import { LIMITS } from '@forge/domain';
import { Text, Textarea } from '@mantine/core';
import { useForm } from '@mantine/form';
import { useNavigate } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { client } from '../../api/client';
import { FormDialog } from '../../ui/form-dialog';
import { SaveConversationAsAgentDocument } from './chat.generated';

export function SaveAsAgentDialog({
  conversationId,
  onClose,
}: {
  conversationId: string;
  onClose: () => void;
}): ReactNode {
  const navigate = useNavigate();
  const form = useForm({ initialValues: { description: '' } });

  async function generate({ description }: { description: string }): Promise<void> {
    const variables = { id: conversationId, guidance: description.trim() || undefined };
    const { data } = await client.mutate({ mutation: SaveConversationAsAgentDocument, variables });
    if (data) await navigate({ to: '/generations/$id', params: { id: data.generateAgent.id } });
    // The chat beside the page outlives the navigation.
    onClose();
  }

  return (
    <FormDialog
      title="Save as agent"
      submitLabel="Create agent"
      form={form}
      onSubmit={generate}
      onClose={onClose}
    >
      <Text size="sm">
        Forge drafts an agent with the steps, tools and model of this conversation. Nothing is saved until you
        have reviewed it.
      </Text>
      <Textarea
        label="Guidance"
        description="Optional. What the agent is for, and what should change from run to run."
        autosize
        minRows={3}
        maxRows={10}
        maxLength={LIMITS.generationChars}
        data-autofocus
        {...form.getInputProps('description')}
      />
    </FormDialog>
  );
}
