import { type AgentDefinition, engineOf, type EngineName } from '@forge/domain';
import { NativeSelect } from '@mantine/core';
import type { ReactNode } from 'react';
import { useLoad } from '../../../api/query';
import { Snippet } from '../../../ui/snippet';
import { useEditing } from '../context';
import { EditorRuntimesDocument, WebhookPublicKeyDocument } from '../editor.generated';
import { CheckField, ChoiceField, TextField } from '../fields/basic';
import { FieldGroup } from '../fields/rows';
import { SecretField } from '../fields/pickers';
import { Slot } from '../slot';

type Props = { slot: Slot<AgentDefinition> };

const ENGINES: Record<EngineName, [label: string, hint: string]> = {
  completions: ['Completions', 'Forge calls the model and each tool itself, and records every call.'],
  runs: ['Runs', 'Its runtime runs the agent as itself, with its own memory and tools.'],
};

const INTEGRATIONS = {
  none: { label: 'None: Forge runs it', fields: {} },
  runtime: { label: 'A runtime: Hermes, Codex or ACP', fields: { runtime: '' } },
  webhookUrl: { label: 'A webhook that is posted its issues', fields: { webhookUrl: '' } },
  connection: { label: 'A CLI that claims its issues over MCP', fields: { connection: 'mcp' } },
} satisfies Record<string, { label: string; fields: Partial<AgentDefinition> }>;

export function Engine({ slot }: Props): ReactNode {
  const agent = slot.value;
  const integration = (['runtime', 'webhookUrl', 'connection'] as const).find(
    (field) => agent[field] !== undefined,
  );
  const usual = engineOf({ runtime: agent.runtime });
  const offered: EngineName[] =
    usual === 'runs' || agent.engine === 'runs' ? ['runs', 'completions'] : ['completions'];
  function integrate(chosen: string): void {
    const { runtime, engine, webhookUrl, webhookSecret, webhookRepeatable, connection, ...rest } = agent;
    slot.set({ ...rest, ...INTEGRATIONS[chosen as keyof typeof INTEGRATIONS].fields });
  }
  return (
    <>
      <NativeSelect
        label="Integration"
        data={Object.entries(INTEGRATIONS).map(([value, { label }]) => ({ value, label }))}
        value={integration ?? 'none'}
        onChange={({ target }) => integrate(target.value)}
      />
      {agent.runtime !== undefined && <RuntimeField slot={slot} />}
      {agent.webhookUrl !== undefined && <WebhookFields slot={slot} />}
      <ChoiceField
        slot={slot.at('engine')}
        label="Engine"
        description={`${ENGINES[engineOf(agent)][1]} A change applies from its next turn.`}
        usual={usual}
        choices={offered.map((name) => [name, ENGINES[name][0]])}
      />
    </>
  );
}

function RuntimeField({ slot }: Props): ReactNode {
  const names = useLoad(EditorRuntimesDocument, {}).data?.definitions.nodes.map(({ name }) => name) ?? [];
  return (
    <ChoiceField
      slot={slot.at('runtime')}
      label="Runtime"
      description="The operator adds runtimes under Connections."
      choices={[...new Set([slot.value.runtime ?? '', ...names])].map((name) => [name, name || 'Choose one'])}
    />
  );
}

function WebhookFields({ slot }: Props): ReactNode {
  const { base } = useEditing();
  const secret = slot.at('webhookSecret');
  const name = new Slot(secret.value?.secret, secret.path, (next) =>
    secret.set(next ? { secret: next as string } : undefined),
  );
  return (
    <>
      <TextField
        slot={slot.at('webhookUrl')}
        label="Webhook URL"
        placeholder="https://agent.example/issues"
        required
      />
      <FieldGroup label="Signing secret, if not its own key pair">
        <SecretField slot={name} aria-label="Signing secret" />
      </FieldGroup>
      {base && !secret.value && <PublicKey key={base.version} name={base.document.name} />}
      <CheckField
        slot={slot.at('webhookRepeatable')}
        usual={false}
        label="The receiver drops repeats by webhook-id"
        description="Forge then posts again without asking, when a post may or may not have arrived."
      />
    </>
  );
}

function PublicKey({ name }: { name: string }): ReactNode {
  const key = useLoad(WebhookPublicKeyDocument, { name }).data?.definition.webhookPublicKey;
  return key && <Snippet label="The public key that verifies its posts" text={key} />;
}
