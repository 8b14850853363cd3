import { placeOfField, placeSteps, type Step } from '@forge/domain';
import { Group, Menu, Stack, Text } from '@mantine/core';
import { Brain, GitBranch } from 'lucide-react';
import type { ReactNode } from 'react';
import { useEditing } from '../../context';
import { RemoveButton, ToolButton } from '../../fields/rows';
import type { Slot } from '../../slot';
import classes from '../steps.module.css';
import { optionsOf } from '.';
import { MENUS, type StepOption } from './option';

interface Props {
  slot: Slot<Step>;
}

interface Way {
  label: string;
  option: StepOption;
  /** Undefined once it has been added. */
  add: (() => void) | undefined;
}

const MENU_ICONS = { 'Flow control': GitBranch, Memory: Brain };

/** The new panel may be off the screen, and the button that added it is disabled. */
function focusPanel(title: string): void {
  requestAnimationFrame(() => {
    const panel = document.querySelector(`[data-panel="${title}"]`);
    const entry = [...(panel?.querySelectorAll('[role=group]') ?? [])].at(-1) ?? panel;
    const first = (selector: string): HTMLElement | null | undefined => entry?.querySelector(selector);
    (first('textarea, input:not([type=hidden])') ?? first('select, button'))?.focus();
  });
}

function useWays(slot: Slot<Step>): Way[] {
  const steps = placeOfField(placeSteps(useEditing().edited), slot.path)?.list.steps ?? [];
  return optionsOf(slot.value).flatMap((option) =>
    option.ways.map((way) => {
      const fields = way.add(slot.value, steps);
      const add = (): void => {
        slot.set({ ...slot.value, ...fields });
        focusPanel(option.title);
      };
      return { label: way.label, option, add: fields ? add : undefined };
    }),
  );
}

export function OptionMenus({ slot }: Props): ReactNode {
  const ways = useWays(slot);
  return MENUS.map((menu) => (
    <Menu key={menu} position="bottom-start">
      <Menu.Target>
        <ToolButton icon={MENU_ICONS[menu]}>{menu}</ToolButton>
      </Menu.Target>
      <Menu.Dropdown>
        {ways
          .filter(({ option }) => option.menu === menu)
          .map(({ label, option, add }) => (
            <Menu.Item key={label} leftSection={<option.icon />} disabled={!add} onClick={add}>
              {label}
            </Menu.Item>
          ))}
      </Menu.Dropdown>
    </Menu>
  ));
}

export function OptionButtons({ slot }: Props): ReactNode {
  return useWays(slot)
    .filter(({ option }) => !option.menu)
    .map(({ label, option, add }) => (
      <ToolButton
        key={label}
        icon={option.icon}
        onClick={add ?? (() => focusPanel(option.title))}
        variant={add ? 'subtle' : 'light'}
      >
        {label}
      </ToolButton>
    ));
}

export function OptionPanels({ slot }: Props): ReactNode {
  const without = (fields: string[]): Step =>
    Object.fromEntries(Object.entries(slot.value).filter(([key]) => !fields.includes(key))) as Step;
  return optionsOf(slot.value)
    .filter(({ fields }) => fields.some((field) => field in slot.value))
    .map(({ title, icon: Icon, fields, Form }) => (
      <Stack
        key={title}
        gap="xs"
        role="group"
        aria-label={title}
        data-panel={title}
        className={classes.panel}
      >
        <Group gap={6} my={-4} mr={-4}>
          <Icon />
          <Text size="sm" fw={600} flex={1}>
            {title}
          </Text>
          <RemoveButton what={title} onClick={() => slot.set(without(fields))} />
        </Group>
        <Form slot={slot} />
      </Stack>
    ));
}
