import { Code } from '@mantine/core';
import { useMatchRoute } from '@tanstack/react-router';
import { Fragment, type ReactNode } from 'react';
import { useLoad } from '../../../api/query';
import { useHasRole } from '../../../app/session';
import { TextLink } from '../../../ui/links';
import { Note } from '../../../ui/states';
import { ModelSetupStateDocument } from './setup.generated';

/** Says that no chat model can be used here, and who can change that. Nothing, once one can. */
export function NoModelNotice(): ReactNode {
  const setup = useLoad(ModelSetupStateDocument, {}).data?.modelSetup;
  const isAdmin = useHasRole('admin');
  const isThere = useMatchRoute()({ to: '/settings/models' });
  if (!setup || setup.ready) return null;

  const connected = setup.providers.filter(({ configured }) => configured).map(({ name }) => name);
  const settings = setup.providers.map(({ setting }, index, all) => (
    <Fragment key={setting}>
      {index > 0 && (index === all.length - 1 ? ' or ' : ', ')}
      <Code>{setting}</Code>
    </Fragment>
  ));
  return (
    <Note tone="attention" title="This workspace has no model">
      Agents and prompt steps cannot run without one.{' '}
      {connected.length > 0 ? (
        `An admin can add a model from ${connected.join(' or ')}`
      ) : (
        <>The operator must set {settings} where Forge runs, and restart it. Then an admin can add a model</>
      )}
      , or the operator can name a default in <Code>FORGE_AI_MODEL</Code>.{' '}
      {isAdmin && !isThere && (
        <TextLink to="/settings/models" underline="always">
          Set up a model
        </TextLink>
      )}
    </Note>
  );
}
