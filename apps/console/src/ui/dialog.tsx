import { Modal } from '@mantine/core';
import { type ReactNode, useEffect, useState } from 'react';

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
  return (
    <Modal.Root
      opened
      onClose={onClose}
      closeOnClickOutside={false}
      size={size}
      radius="lg"
      padding="lg"
      yOffset="12dvh"
    >
      <Modal.Overlay backgroundOpacity={0.45} />
      <Modal.Content>
        <Modal.Header role="none">
          <Modal.Title fw={600}>{title}</Modal.Title>
          <Modal.CloseButton aria-label="Close" />
        </Modal.Header>
        <Modal.Body>{children}</Modal.Body>
      </Modal.Content>
    </Modal.Root>
  );
}
