import { Code, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { Section } from '../../ui/page';
import { Snippet } from '../../ui/snippet';

export function McpLines(): ReactNode {
  const url = `${location.origin}/mcp`;
  return (
    <Section
      title="Connect a coding agent"
      description={
        <>
          Forge is an MCP server, through which an agent reads and works on issues and starts runs. Put a key
          in <Code>FORGE_API_KEY</Code> first.
        </>
      }
    >
      <Stack gap="sm">
        <Snippet
          label="Claude Code"
          text={`claude mcp add --transport http forge ${url} --header "Authorization: Bearer $FORGE_API_KEY"`}
        />
        <Snippet
          label="Codex CLI"
          text={`codex mcp add forge --url ${url} --bearer-token-env-var FORGE_API_KEY`}
        />
      </Stack>
    </Section>
  );
}
