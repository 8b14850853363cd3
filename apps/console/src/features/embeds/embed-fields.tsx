import { DEFAULT_EMBED_COLOR, type EmbedDefinition, LIMITS, lookOf } from '@forge/domain';
import { ColorInput, Stack, TagsInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { useLoad } from '../../api/query';
import { Section } from '../../ui/page';
import { asRunnable } from '../definitions/documents';
import { ChoiceField, NumberField, ProseField, useProblem } from '../editor/fields/basic';
import { Naming } from '../editor/fields/identity';
import { NameField } from '../editor/fields/pickers';
import { Columns } from '../editor/fields/rows';
import type { Slot } from '../editor/slot';
import type { FieldsProps } from '../library/form';
import { TargetDocument } from '../library/library.generated';
import { ValueText } from '../library/value-text';
import { RunAsField } from '../triggers/run-as-field';
import { EmbedKeyDocument } from './embeds.generated';
import classes from './embeds.module.css';
import { Preview } from './preview';

interface Props {
  slot: Slot<EmbedDefinition>;
}

export function EmbedFields(props: FieldsProps<EmbedDefinition>): ReactNode {
  const { slot, savedAs } = props;
  if (!savedAs) return <Fields {...props} />;
  return (
    <div className={classes.beside}>
      <Stack gap="xl">
        <Fields {...props} />
      </Stack>
      <EditedPreview slot={slot} name={savedAs} />
    </div>
  );
}

function EditedPreview({ slot, name }: Props & { name: string }): ReactNode {
  const key = useLoad(EmbedKeyDocument, { name }, { cache: false }).data?.definition.embed?.key;
  return key && <Preview embedKey={key} look={lookOf(slot.value)} />;
}

function Variables({ slot }: Props): ReactNode {
  const document = useLoad(TargetDocument, { name: slot.value.target }).data?.definition.document;
  const declared = (document && asRunnable(document).variables) || {};
  return Object.keys({ ...declared, ...slot.value.vars }).map((name) => (
    <ValueText
      key={name}
      slot={slot.at('vars').pruned().at(name)}
      label={name}
      description={declared[name]?.description}
    />
  ));
}

function Fields({ slot, savedAs }: FieldsProps<EmbedDefinition>): ReactNode {
  const { target, sites, starters = [] } = slot.value;
  const [limits, theme] = [slot.at('limits').pruned(), slot.at('theme').pruned()];
  return (
    <>
      <Stack gap="sm">
        <Naming slot={slot} savedAs={savedAs} example="Help" />
        <NameField
          kinds={['agent', 'workflow']}
          slot={slot.at('target')}
          label="Agent or workflow"
          description={`It runs as ${slot.value.runAs ?? 'you'}, at member level, once you save.`}
        />
        <RunAsField
          value={slot.value.runAs}
          onChange={(account) => slot.at('runAs').set(account)}
          error={useProblem(['runAs'])}
        />
        {target && <Variables slot={slot} />}
        <TagsInput
          label="Allowed sites"
          description="Such as example.com, or *.example.com for its subdomains. Press Enter after each."
          splitChars={[',', ' ', ';']}
          value={sites}
          onChange={(typed) => slot.at('sites').set(typed)}
          error={useProblem(['sites'])}
        />
      </Stack>
      <Section title="Chat" description="Visitors see its name, and these.">
        <Stack gap="sm">
          <ProseField slot={slot.at('greeting')} label="Greeting" placeholder="Hello! How can I help?" />
          <TagsInput
            label="Starter prompts"
            description="Press Enter after each."
            splitChars={['\n']}
            value={starters}
            onChange={(typed) => slot.at('starters').pruned().set(typed)}
            error={useProblem(['starters'])}
          />
          <Columns>
            <ColorInput
              label="Colour"
              withEyeDropper={false}
              value={theme.value?.color ?? DEFAULT_EMBED_COLOR}
              onChange={(color) => theme.at('color').set(color)}
              error={useProblem(['theme', 'color'])}
            />
            <ChoiceField
              slot={theme.at('mode')}
              label="Mode"
              usual="auto"
              choices={[
                ['auto', 'As the device'],
                ['light', 'Light'],
                ['dark', 'Dark'],
              ]}
            />
            <ChoiceField
              slot={theme.at('position')}
              label="Corner"
              usual="right"
              choices={[
                ['right', 'Bottom right'],
                ['left', 'Bottom left'],
              ]}
            />
          </Columns>
        </Stack>
      </Section>
      <Section
        title="Limits"
        description="Its key is public, so these are what bounds its cost. A day ends at midnight in UTC."
      >
        <Columns>
          <NumberField
            slot={limits.at('messagesPerDay')}
            label="Messages a day"
            placeholder={String(LIMITS.defaultEmbedMessages)}
          />
          <NumberField
            slot={limits.at('spendUsdPerDay')}
            label="Spend a day in USD"
            placeholder="No limit"
            allowDecimal
          />
          <NumberField
            slot={limits.at('messagesPerVisitor')}
            label="Messages a visitor a day"
            placeholder={String(LIMITS.defaultVisitorMessages)}
          />
          <NumberField
            slot={limits.at('messageChars')}
            label="Characters a message"
            placeholder={String(LIMITS.defaultEmbedMessageChars)}
          />
        </Columns>
      </Section>
    </>
  );
}
