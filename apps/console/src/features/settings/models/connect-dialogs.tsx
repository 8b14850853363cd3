import { type ReactNode, useState } from 'react';
import { useLoad } from '../../../api/query';
import { ModelDialog } from './model-dialog';
import { ProviderDialog } from './provider-dialog';
import { usableProviders } from './setup';
import { ModelSetupStateDocument } from './setup.generated';

interface Props {
  /** What the model is to be called. */
  name?: string;
  /** Begins with a new provider, though there is one already. */
  newProvider?: boolean;
  onClose: () => void;
}

/** A new model's form, after that of a provider if it needs one. */
export function ConnectDialogs({ name = '', newProvider, onClose }: Props): ReactNode {
  const setup = useLoad(ModelSetupStateDocument, {}).data;
  /** Null until the provider's form has been saved, which the query can learn of first. */
  const [chosen, setChosen] = useState<string | null>();
  if (!setup) return null;
  if (chosen === undefined) {
    setChosen(newProvider ? null : (usableProviders(setup)[0] ?? null));
    return null;
  }
  return (
    // React passes a dialog's events up to a form that it was opened from.
    <div hidden onSubmit={(event) => event.stopPropagation()}>
      {chosen === null ? (
        <ProviderDialog onSaved={setChosen} onClose={onClose} />
      ) : (
        <ModelDialog
          model={{ kind: 'model', name, id: '', provider: chosen }}
          setup={setup}
          onClose={onClose}
        />
      )}
    </div>
  );
}
