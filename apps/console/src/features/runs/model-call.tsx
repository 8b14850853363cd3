import { Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { formatCount } from '../../ui/format';
import { LongText } from '../../ui/long-text';
import { Markdown } from '../../ui/markdown';
import { Tag } from '../../ui/status';
import { providerTitle } from '../settings/models/words';
import classes from './run.module.css';

interface Called {
  model: { name: string; provider: string; inPlaceOf: string | null } | null;
  cachedInputTokens: number | null;
}

export function WhichModel({ model, cachedInputTokens }: Called): ReactNode {
  if (!model) return null;
  return (
    <Text size="xs" c="dimmed">
      Sent to {model.name} at {providerTitle(model.provider)}
      {model.inPlaceOf && `, in place of ${model.inPlaceOf}`}.
      {cachedInputTokens ? ` ${formatCount(cachedInputTokens, 'input token')} came from its cache.` : ''}
    </Text>
  );
}

export function Reasoning({ text }: { text: string | null }): ReactNode {
  if (!text) return null;
  return (
    <details className={classes.system}>
      <summary>Reasoning</summary>
      <Text component="div" size="sm" c="dimmed">
        <LongText text={text} />
      </Text>
    </details>
  );
}

/** What had come of a reply that is not whole. */
export function CutReply({ text, stopped }: { text: string | null; stopped?: boolean }): ReactNode {
  if (!text) return null;
  return (
    <Stack role="group" aria-label="Reply" gap={4}>
      <Markdown text={text} />
      <div>
        <Tag tone="attention">{stopped ? 'Stopped' : 'Cut short'}</Tag>
      </div>
    </Stack>
  );
}
