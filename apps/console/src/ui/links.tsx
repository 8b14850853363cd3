import { Anchor, type AnchorProps, Button, type ButtonProps } from '@mantine/core';
import { createLink } from '@tanstack/react-router';
import type { ComponentProps } from 'react';

type Native = Omit<ComponentProps<'a'>, 'style' | 'color'>;

/** Mantine's looks with the router's checked `to`, `params` and `search`. */
export const TextLink = createLink((props: AnchorProps & Native) => <Anchor inherit {...props} />);

export const ButtonLink = createLink((props: ButtonProps & Native) => <Button component="a" {...props} />);
