import {
  Button,
  Code,
  createTheme,
  type CSSVariablesResolver,
  Menu,
  Notification,
  Paper,
} from '@mantine/core';
import type { SyntheticEvent } from 'react';

const sans = "'Inter Variable', system-ui, sans-serif";

/** A searchable picker shows its choice as its text, which typing must replace and not add to. */
function selectText({ currentTarget }: SyntheticEvent<HTMLInputElement>): void {
  if (!currentTarget.readOnly) currentTarget.select();
}

export const theme = createTheme({
  fontFamily: sans,
  fontFamilyMonospace: "ui-monospace, 'SF Mono', Menlo, Consolas, 'DejaVu Sans Mono', monospace",
  primaryColor: 'brand',
  primaryShade: 6,
  defaultRadius: 'md',
  respectReducedMotion: true,
  cursorType: 'pointer',
  radius: { sm: '0.3125rem', md: '0.4375rem', lg: '0.625rem' },
  fontSizes: { xs: '0.75rem', sm: '0.84375rem', md: '0.9375rem' },
  headings: {
    fontFamily: sans,
    fontWeight: '600',
    sizes: {
      h1: { fontSize: '1.3125rem' },
      h2: { fontSize: '0.9375rem' },
      h3: { fontSize: '0.84375rem' },
    },
  },
  // prettier-ignore
  colors: {
    brand: ['#eef2ff', '#e0e7ff', '#c7d2fe', '#b4bffd', '#a0abfb', '#6366f1', '#4f46e5', '#4338ca', '#3730a3', '#312e81'],
    red: ['#fef2f2', '#fee2e2', '#fecaca', '#fca5a5', '#f98b8b', '#ef4444', '#c92222', '#b91c1c', '#991b1b', '#7f1d1d'],
    gray: ['#f8f8f9', '#f2f2f4', '#e8e8ec', '#e0e0e5', '#d2d2d9', '#9d9da8', '#62626e', '#484852', '#2e2e35', '#1a1a1f'],
    dark: ['#e7e7eb', '#c3c3cb', '#9f9faa', '#8a8a96', '#2f3037', '#26272d', '#1e1f24', '#16171b', '#101114', '#0b0b0d'],
  },
  components: {
    Button: Button.extend({
      // Mantine centres the loader in its transition, which reduced motion leaves out.
      styles: { root: { fontWeight: 500 }, loader: { transform: 'translate(-50%, -50%)' } },
    }),
    Code: Code.extend({ defaultProps: { bg: 'var(--hover)' } }),
    Select: { defaultProps: { onFocus: selectText, onClick: selectText } },
    Paper: Paper.extend({ defaultProps: { radius: 'lg' } }),
    Menu: Menu.extend({
      defaultProps: { shadow: 'md', withinPortal: false, withInitialFocusPlaceholder: false },
    }),
    Notification: Notification.extend({
      defaultProps: { withBorder: true, closeButtonProps: { 'aria-label': 'Dismiss' } },
    }),
  },
});

/** Mantine's own dimmed text and placeholders fall short of WCAG's contrast. */
export const cssVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    '--mantine-color-text': 'var(--mantine-color-gray-9)',
    '--mantine-color-placeholder': '#73737f',
    '--mantine-color-default-border': 'var(--mantine-color-gray-3)',
  },
  dark: {
    '--mantine-color-error': 'var(--mantine-color-red-4)',
  },
});
