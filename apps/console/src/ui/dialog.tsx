import { Modal } from '@mantine/core';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { confirmDiscard, DialogForm, type FormState } from './unsaved';

interface Props {
  title: string;
  /** Its width in pixels. Default: 520. */
  size?: number;
  onClose: () => void;
  children: ReactNode;
}

/** Open for as long as it is rendered, so that its state starts afresh each time. A stray click does not close it. */
export function Dialog({ title, size = 520, onClose, children }: Props): ReactNode {
  const [opener] = useState(document.activeElement);
  useEffect(() => () => void (opener instanceof HTMLElement && opener.focus()), [opener]);
  const content = useRef<HTMLDivElement>(null);
  const form = useRef<FormState>(undefined);

  // Cancel is meant, but Escape may have been aimed at a menu. An answer on its way can hold what is shown only once.
  function dismiss(): void {
    const { isDirty, isBusy } = form.current ?? {};
    // Every open dialog hears Escape.
    const isOnTop = [...document.querySelectorAll('[aria-modal]')].at(-1) === content.current;
    if (isOnTop && !isBusy && (!isDirty || confirmDiscard())) onClose();
  }

  return (
    <Modal.Root
      opened
      onClose={dismiss}
      closeOnClickOutside={false}
      size={size}
      radius="lg"
      padding="lg"
      yOffset="12dvh"
    >
      <Modal.Overlay backgroundOpacity={0.45} />
      <Modal.Content ref={content}>
        <Modal.Header role="none">
          <Modal.Title fw={600}>{title}</Modal.Title>
          <Modal.CloseButton aria-label="Close" />
        </Modal.Header>
        <Modal.Body>
          <DialogForm value={form}>{children}</DialogForm>
        </Modal.Body>
      </Modal.Content>
    </Modal.Root>
  );
}
