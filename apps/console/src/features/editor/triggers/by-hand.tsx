import type { Runnable } from '@forge/domain';
import { Button, Code, CopyButton, Group, List, Stack, Text } from '@mantine/core';
import { Check, Copy } from 'lucide-react';
import type { ReactNode } from 'react';
import { Section } from '../../../ui/page';
import { commandFor, requestFor } from './snippets';

interface Props {
  draft: Runnable;
}

export function FromConsole({ draft }: Props): ReactNode {
  return (
    <Section title="In the console">
      <List size="sm" spacing={4}>
        <List.Item>
          <b>Run</b>, in the list of {draft.kind}s or on its own page, asks for the variables and starts it.
        </List.Item>
        <List.Item>
          In a <b>chat</b>, each message starts a run with that message as its input.
        </List.Item>
      </List>
    </Section>
  );
}

export function FromScripts({ draft }: Props): ReactNode {
  return (
    <Section title="From a script" description="With an API key, which acts as whoever made it.">
      <Stack gap="sm">
        <Snippet label="Command line" text={commandFor(draft)} />
        <Snippet label="API" text={requestFor(draft, location.origin)} />
      </Stack>
    </Section>
  );
}

export function FromOthers({ draft }: Props): ReactNode {
  return (
    <Section title="From another agent or workflow">
      <Text size="sm">
        Add an “Agent or workflow” step there and choose <Code>{draft.name}</Code>
        {draft.kind === 'agent' && ', or make it a co-agent'}.
      </Text>
    </Section>
  );
}

function Snippet({ label, text }: { label: string; text: string }): ReactNode {
  return (
    <div role="group" aria-label={label}>
      <Group justify="space-between" mb={4}>
        <Text size="sm" fw={500}>
          {label}
        </Text>
        <CopyButton value={text}>
          {({ copied, copy }) => (
            <Button
              variant="default"
              size="compact-xs"
              leftSection={copied ? <Check /> : <Copy />}
              onClick={copy}
            >
              {copied ? 'Copied' : 'Copy'}
            </Button>
          )}
        </CopyButton>
      </Group>
      <Code block style={{ whiteSpace: 'pre-wrap', overflowWrap: 'anywhere' }}>
        {text}
      </Code>
    </div>
  );
}
