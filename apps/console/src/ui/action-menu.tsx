import { ActionIcon, Menu, UnstyledButton } from '@mantine/core';
import { Ellipsis, EllipsisVertical } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';

interface Props {
  /** What the actions apply to. */
  of: string;
  /** `Menu.Item`s. */
  children: ReactNode;
}

/** Fixed, so that a table's frame does not cut it off. */
export function ActionMenu({ of, children }: Props): ReactNode {
  return (
    <Menu position="bottom-end" floatingStrategy="fixed" width={180}>
      <Menu.Target>
        <ActionIcon variant="subtle" color="gray" size={30} aria-label={`Actions for ${of}`}>
          <Ellipsis />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>{children}</Menu.Dropdown>
    </Menu>
  );
}

/** The same menu at the pointer, for a right-click. Open for as long as it is rendered. */
export function PointerMenu(props: Props & { x: number; y: number; onClose: () => void }): ReactNode {
  const { of, x, y, onClose, children } = props;
  const [opener] = useState(document.activeElement);
  useEffect(() => () => void (opener instanceof HTMLElement && opener.focus()), [opener]);
  return (
    <Menu opened onClose={onClose} position="bottom-start" floatingStrategy="fixed" offset={0} width={180}>
      <Menu.Target>
        <UnstyledButton
          aria-label={`Actions for ${of}`}
          tabIndex={-1}
          pos="fixed"
          left={x}
          top={y}
          w={1}
          h={1}
        />
      </Menu.Target>
      <Menu.Dropdown>{children}</Menu.Dropdown>
    </Menu>
  );
}

/** A page's or a panel's less used actions, beside its buttons. */
export function MoreMenu({
  label = 'More actions',
  children,
}: {
  label?: string;
  children: ReactNode;
}): ReactNode {
  return (
    <Menu position="bottom-end" width={220}>
      <Menu.Target>
        <ActionIcon variant="default" size={36} aria-label={label}>
          <EllipsisVertical />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>{children}</Menu.Dropdown>
    </Menu>
  );
}
