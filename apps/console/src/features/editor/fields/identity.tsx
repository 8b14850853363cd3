import { nameFromTitle, withValue } from '@forge/domain';
import type { ReactNode } from 'react';
import { Section } from '../../../ui/page';
import type { Slot } from '../slot';
import { ChoiceField, TextField } from './basic';
import { NameField, PeopleField } from './pickers';
import { Columns } from './rows';

interface NamingProps<T> {
  slot: Slot<T>;
  /** The identifier that it has been saved under. */
  savedAs: string | undefined;
  example: string;
}

interface Named {
  kind: string;
  name: string;
  title?: string;
}

interface Shared {
  kind: string;
  visibility?: 'workspace' | 'private';
  sharedWith?: string[];
  runnableBy?: string[];
  plugin?: string;
}

/** Until it is saved or typed over, the identifier follows the name. */
export function Naming<T extends Named>({ slot: whole, savedAs, example }: NamingProps<T>): ReactNode {
  const slot = whole.holding<Named>(whole.value);
  const edited = slot.value;
  const follows = !savedAs && edited.name === nameFromTitle(edited.title ?? '', edited.kind);
  const setTitle = (title: string): void =>
    slot.set(
      withValue(
        { ...edited, name: follows ? nameFromTitle(title, edited.kind) : edited.name },
        ['title'],
        title || undefined,
      ),
    );
  return (
    <Columns>
      <TextField
        slot={slot.at('title')}
        label="Name"
        placeholder={edited.name || example}
        onChange={({ target }) => setTitle(target.value)}
      />
      <TextField
        slot={slot.at('name')}
        label="Identifier"
        description={
          savedAs
            ? 'Links, commands and callers use it, so it stays.'
            : 'For links, commands and callers. It cannot change later.'
        }
        inputWrapperOrder={['label', 'input', 'error', 'description']}
        readOnly={savedAs === edited.name}
        variant={savedAs ? 'filled' : undefined}
        required
      />
    </Columns>
  );
}

export function Sharing<T extends Shared>({ slot: whole }: { slot: Slot<T> }): ReactNode {
  const slot = whole.holding<Shared>(whole.value);
  const edited = slot.value;
  const sharedWith = slot.at('sharedWith');
  const setVisibility = (visibility: string): void =>
    slot.set(
      visibility === 'private'
        ? { ...edited, visibility }
        : withValue(withValue(edited, ['visibility'], undefined), ['sharedWith'], undefined),
    );
  return (
    <Section title="Sharing" description="Admins see everything.">
      <Columns>
        <ChoiceField
          slot={slot.at('visibility')}
          label="Visible to"
          usual="workspace"
          choices={[
            ['workspace', 'Everyone in the workspace'],
            ['private', 'Its author and chosen people'],
          ]}
          onChoose={setVisibility}
        />
        {(edited.visibility === 'private' || sharedWith.value) && (
          <PeopleField
            slot={sharedWith}
            label="Shared with"
            placeholder="Search people and groups"
            offers={['viewers', 'groups', 'accounts']}
          />
        )}
        {(edited.kind === 'agent' || edited.kind === 'workflow') && (
          <PeopleField
            slot={slot.at('runnableBy')}
            label="Who may run it"
            placeholder={edited.runnableBy ? undefined : 'Every member who sees it'}
            offers={['groups', 'roles', 'accounts']}
          />
        )}
        {edited.kind !== 'collection' && (
          <NameField kinds={['plugin']} slot={slot.at('plugin')} label="Plugin" placeholder="None" />
        )}
      </Columns>
    </Section>
  );
}
