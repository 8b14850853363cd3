import { engineOf, pathOfDefinition } from '@forge/domain';
import { Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { useHasRole } from '../../app/session';
import { TextLink } from '../../ui/links';
import { LongText } from '../../ui/long-text';
import { Note } from '../../ui/states';
import { RelativeTime } from '../../ui/time';
import { asRunnable } from '../definitions/documents';
import { labelOfPerson } from '../people/words';
import { ReviewLink } from '../publishing/draft-note';
import type { AgentViewQuery } from './agent.generated';
import classes from './agent.module.css';

export type Definition = AgentViewQuery['definition'];

export function About({ definition }: { definition: Definition }): ReactNode {
  const { description, version, trusted, trustedVersion, untrustedParts, utility, updatedAt, author } =
    definition;
  const document = asRunnable(definition.document);
  const mayReview = useHasRole('builder');
  const abilities = document.kind === 'agent' ? document : undefined;
  const facts: [string, ReactNode][] = [
    abilities && engineOf(abilities) === 'runs'
      ? ['Runtime', abilities.runtime]
      : ['Model', document.model ?? (abilities?.connection ? 'None' : 'The default')],
    ['Tools', abilities?.tools?.join(', ')],
    ['Co-agents', abilities?.agents?.join(', ')],
    ['Skills', abilities?.skills?.join(', ')],
    ['Knowledge', abilities?.knowledge?.join(', ')],
    [
      'Plugin',
      document.plugin && (
        <TextLink to="/plugins/$name/{-$tab}" params={{ name: document.plugin }}>
          {document.plugin}
        </TextLink>
      ),
    ],
    ['Variables', Object.keys(document.variables ?? {}).join(', ')],
    ['Run by', document.runnableBy?.map(labelOfPerson).join(', ')],
    ['Author', author.name],
    [
      'Version',
      version > 0 && (
        <>
          {version}, saved <RelativeTime at={updatedAt} />
        </>
      ),
    ],
  ];
  return (
    <Stack gap="sm">
      {description && (
        <Text component="div" size="sm">
          <LongText text={description} limit={400} />
        </Text>
      )}
      <dl className={classes.facts}>
        {facts.map(
          ([label, value]) =>
            value && (
              <div key={label}>
                <dt>{label}</dt>
                <dd>{value}</dd>
              </div>
            ),
        )}
      </dl>
      {definition.whyNotRun && <Note tone="neutral">{definition.whyNotRun}</Note>}
      {utility && <Note tone="neutral">Only other agents and workflows start it.</Note>}
      {!trusted && trustedVersion !== null && (
        <Note tone="attention">
          Runs keep to version {trustedVersion} until an admin trusts version {version}. To try that, choose
          it under Run or Chat.{' '}
          {mayReview && (
            <ReviewLink of={definition} version={version}>
              Review it
            </ReviewLink>
          )}
        </Note>
      )}
      {untrustedParts.map((part) => (
        <UntrustedPart key={`${part.kind}/${part.name}`} {...part} />
      ))}
    </Stack>
  );
}

function UntrustedPart({ kind, name }: Definition['untrustedParts'][number]): ReactNode {
  return (
    <Note tone="attention">
      The {kind}{' '}
      <TextLink to={pathOfDefinition({ kind, name })} underline="always">
        {name}
      </TextLink>{' '}
      is untrusted, and so are the steps that rest on it, until an admin trusts it.
    </Note>
  );
}
