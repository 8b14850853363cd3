import type { Json, Preview } from '@forge/domain';
import { Code, Group, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { Labelled } from '../../ui/page';
import { LabelledValue } from '../../ui/value';
import { HttpView } from './http-view';

/** The schema types a preview as any JSON. Undefined for a step that only asks. */
export function readPreview(value: Json): Preview | undefined {
  return value && Object.keys(value).length > 0 ? (value as Preview) : undefined;
}

/** A step or call, filled in. Nothing in it is rendered as Markdown, which could hide a part of it. */
export function PreviewView({ preview }: { preview: Preview }): ReactNode {
  const { prompt, tools, tool, args, http, call, vars, input, values, wait, event, notify, command, cwd } =
    preview;
  return (
    <Stack gap="xs">
      {tool && (
        <div>
          Call <Code fw={600}>{tool}</Code>
        </div>
      )}
      {call && (
        <div>
          Run <Code fw={600}>{call}</Code>
        </div>
      )}
      {notify && (
        <div>
          Post to <Code fw={600}>{notify.channel}</Code>
        </div>
      )}
      {http && <HttpView request={http} />}
      {wait && <div>Wait for {wait}</div>}
      {event && (
        <div>
          Wait for the event <Code fw={600}>{event}</Code>
        </div>
      )}
      <LabelledValue label="Command" value={command} />
      <LabelledValue label="In the folder" value={cwd} />
      <LabelledValue label="Arguments" value={args} />
      <LabelledValue label="Variables" value={vars} />
      <LabelledValue label="Input" value={input} />
      <LabelledValue label="Values to set" value={values} />
      <LabelledValue label="Message" value={notify?.text} />
      <LabelledValue label="Prompt" value={prompt} />
      {tools && tools.length > 0 && (
        <Labelled label="Tools that the model may call">
          <Group gap={6}>
            {tools.map((name) => (
              <Code key={name}>{name}</Code>
            ))}
          </Group>
        </Labelled>
      )}
    </Stack>
  );
}
