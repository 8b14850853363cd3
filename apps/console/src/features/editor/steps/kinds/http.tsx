import { type HttpSource, isJsonObject, type SecretRef } from '@forge/domain';
import { ActionIcon, Box, Group, Input, TagsInput } from '@mantine/core';
import { Globe, KeyRound } from 'lucide-react';
import type { ReactNode } from 'react';
import { CheckField, ChoiceField, OwnProblems, TextField, useProblem } from '../../fields/basic';
import { NameField, SecretField } from '../../fields/pickers';
import { AddButton, Columns, Entries, type Entry, FieldGroup, RemoveButton, Row } from '../../fields/rows';
import { TemplateField } from '../../fields/template-field';
import { ValueList, ValueRow } from '../../fields/value-field';
import type { Slot } from '../../slot';
import type { KindEditor } from './kind';

type Method = NonNullable<HttpSource['method']>;
type Parameter = NonNullable<HttpSource['query']>[string];

const METHODS: Method[] = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE', 'HEAD', 'OPTIONS'];

const methodOf = (request: HttpSource): Method => request.method ?? ('body' in request ? 'POST' : 'GET');

const addressOf = ({ url }: HttpSource): string => (typeof url === 'string' ? url : `secret:${url.secret}`);

export const http: KindEditor<'http'> = {
  label: 'HTTP request',
  icon: Globe,
  hint: 'Call any web API',
  blank: { http: { url: '' } },
  summary: (step) => `${methodOf(step.http)} ${addressOf(step.http)}`,
  Form({ slot }): ReactNode {
    const request = slot.at('http');
    const method = methodOf(slot.value.http);
    const body = request.at('body');
    return (
      <>
        <Group gap="sm" align="start" wrap="nowrap">
          <ChoiceField
            slot={request.at('method').holding(method)}
            label="Method"
            choices={METHODS.map((each) => [each, each])}
          />
          <Address slot={request.at('url')} />
        </Group>
        <NameField
          slot={request.at('auth')}
          kinds={['credential']}
          label="Credential"
          description="Sends its OAuth token. Admins add credentials under Connections."
          placeholder="None"
        />
        <FieldGroup label="Query">
          <Entries<Parameter> slot={request.at('query').pruned()} noun="parameter" blank="">
            {(entry) => <ParameterRow {...entry} />}
          </Entries>
        </FieldGroup>
        <FieldGroup label="Headers">
          <Entries<Parameter> slot={request.at('headers').pruned()} noun="header" blank="">
            {(entry) => <ParameterRow {...entry} />}
          </Entries>
        </FieldGroup>
        <FieldGroup label="Body">
          {body.value === undefined ? (
            <AddButton onClick={() => body.set({})}>Add body</AddButton>
          ) : (
            <ValueRow
              slot={body}
              label="Content"
              remove={<RemoveButton what="the body" onClick={() => body.set(undefined)} />}
            />
          )}
        </FieldGroup>
        <Reply request={request.holding(slot.value.http)} />
        <CheckField
          slot={request.at('repeatable')}
          usual={method === 'GET'}
          label="Safe to send twice"
          description="If a crash leaves its outcome unknown, it is sent again without asking anyone."
        />
      </>
    );
  },
};

function Reply({ request }: { request: Slot<HttpSource> }): ReactNode {
  const [accept, headers] = [request.at('accept'), request.at('responseHeaders')];
  // Text that is no status goes into the edit too, where the check refuses it.
  const statusOf = (text: string): number =>
    /^\d+$/.test(text) ? Number(text) : (text as unknown as number);
  return (
    <Columns>
      <TagsInput
        label="Also count as success"
        description="Statuses, such as 404"
        splitChars={[',', ' ']}
        value={(accept.value ?? []).map(String)}
        onChange={(typed) => accept.set(typed.length > 0 ? typed.map(statusOf) : undefined)}
        error={useProblem(accept.path)}
      />
      <TagsInput
        label="Response headers to keep"
        description="With “link”, the output has links.next"
        splitChars={[',', ' ']}
        value={headers.value ?? []}
        onChange={(typed) => headers.set(typed.length > 0 ? typed : undefined)}
        error={useProblem(headers.path)}
      />
    </Columns>
  );
}

function SecretToggle({
  label,
  isSecret,
  slot,
}: {
  label: string;
  isSecret: boolean;
  slot: Pick<Slot<HttpSource['url']>, 'set'>;
}): ReactNode {
  return (
    <ActionIcon
      variant={isSecret ? 'light' : 'subtle'}
      color={isSecret ? undefined : 'gray'}
      title="Use a secret"
      aria-label={`Use a secret for ${label}`}
      aria-pressed={isSecret}
      onClick={() => slot.set(isSecret ? '' : { secret: '' })}
    >
      <KeyRound />
    </ActionIcon>
  );
}

function Address({ slot }: { slot: Slot<HttpSource['url'] | undefined> }): ReactNode {
  const { value } = slot;
  return (
    <>
      <div style={{ flex: 1 }}>
        {typeof value === 'object' ? (
          <Input.Wrapper label="Address" labelElement="div">
            <SecretField slot={slot.holding(value).at('secret')} aria-label="Secret that holds the address" />
          </Input.Wrapper>
        ) : (
          <TemplateField slot={slot.holding(value)} label="Address" placeholder="https://" keepEmpty />
        )}
      </div>
      <Box mt={28}>
        <SecretToggle label="the URL" isSecret={typeof value === 'object'} slot={slot} />
      </Box>
    </>
  );
}

function ParameterRow({ slot, label, name, remove }: Entry<Parameter>): ReactNode {
  const { value = '' } = slot;
  if (Array.isArray(value)) {
    return (
      <Row name={name} actions={remove} below={<ValueList slot={slot.holding(value)} label={label} />}>
        <OwnProblems path={slot.path} />
      </Row>
    );
  }
  if (isJsonObject(value) && !('secret' in value))
    return <ValueRow slot={slot} label={label} name={name} remove={remove} />;
  const isSecret = typeof value === 'object';
  const secret = slot.holding(value as SecretRef);
  return (
    <Row
      name={name}
      actions={
        <>
          <SecretToggle label={label} isSecret={isSecret} slot={slot} />
          {remove}
        </>
      }
    >
      {isSecret ? (
        <Columns>
          <TextField
            slot={secret.at('prefix')}
            aria-label={`Prefix of ${label}`}
            placeholder="Prefix, such as “Bearer ”"
          />
          <SecretField slot={secret.at('secret')} aria-label={`Secret of ${label}`} />
          <OwnProblems path={slot.path} />
        </Columns>
      ) : (
        <TemplateField slot={slot.holding(value)} name={label} keepEmpty />
      )}
    </Row>
  );
}
