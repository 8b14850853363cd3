import type { Runnable } from '@forge/domain';
import { Code, List, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { Section } from '../../../ui/page';
import { Snippet } from '../../../ui/snippet';
import { clientCallFor, commandFor, completionFor, requestFor } from './snippets';

interface Props {
  edited: Runnable;
}

export function FromConsole({ edited }: Props): ReactNode {
  return (
    <Section title="In the console">
      <List size="sm" spacing={4}>
        <List.Item>
          <b>Run</b>, in the list of {edited.kind}s or on its own page, asks for the variables and starts it.
        </List.Item>
        <List.Item>
          In a <b>chat</b>, each message starts a run with that message as its input.
        </List.Item>
      </List>
    </Section>
  );
}

export function FromScripts({ edited }: Props): ReactNode {
  return (
    <Section title="From a script" description="With an API key, which acts as whoever made it.">
      <Stack gap="sm">
        <Snippet label="Command line" text={commandFor(edited)} />
        <Snippet label="GraphQL API" text={requestFor(edited, location.origin)} />
        <Snippet label="Chat completions, by curl" text={completionFor(edited, location.origin)} />
        <Snippet label="The openai client" text={clientCallFor(edited, location.origin)} />
      </Stack>
    </Section>
  );
}

export function FromOthers({ edited }: Props): ReactNode {
  return (
    <Section title="From another agent or workflow">
      <Text size="sm">
        Add an “Agent or workflow” step there and choose <Code>{edited.name}</Code>
        {edited.kind === 'agent' && ', or make it a co-agent'}.
      </Text>
    </Section>
  );
}
