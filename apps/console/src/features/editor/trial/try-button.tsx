import type { Step } from '@forge/domain';
import { useDisclosure } from '@mantine/hooks';
import { Play } from 'lucide-react';
import { lazy, type ReactNode, Suspense } from 'react';
import { ToolButton } from '../fields/rows';

const TrialDialog = lazy(async () => ({ default: (await import('./trial-dialog')).TrialDialog }));

export function TryButton({ step }: { step: Step }): ReactNode {
  const [isOpen, { open, close }] = useDisclosure();
  return (
    <>
      <ToolButton icon={Play} onClick={open}>
        Try this step
      </ToolButton>
      <Suspense>{isOpen && <TrialDialog step={step} onClose={close} />}</Suspense>
    </>
  );
}
