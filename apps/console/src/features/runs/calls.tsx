import {
  type CallKind,
  formatCost,
  type HttpRequest,
  isJsonObject,
  isOpenCall,
  isReplyKind,
  isStoppedCall,
  type Json,
  KNOWLEDGE_TOOL,
  parseJsonText,
  type Statement,
} from '@forge/domain';
import { Stack, Text } from '@mantine/core';
import { useDidUpdate } from '@mantine/hooks';
import {
  Bot,
  ChevronRight,
  Database,
  Globe,
  Group,
  type LucideIcon,
  Scissors,
  Sparkles,
  Workflow,
  Wrench,
} from 'lucide-react';
import { type ReactNode, useDeferredValue, useMemo, useState } from 'react';
import { type Loaded, useLoad } from '../../api/query';
import { TextLink } from '../../ui/links';
import { LongText } from '../../ui/long-text';
import { Markdown } from '../../ui/markdown';
import { Labelled } from '../../ui/page';
import { ErrorNote, Loading, Note } from '../../ui/states';
import { StatusBadge, StatusIcon, Tag } from '../../ui/status';
import { Elapsed } from '../../ui/time';
import { LabelledValue, Value } from '../../ui/value';
import { HttpView } from '../approvals/http-view';
import { SqlView } from '../approvals/sql-view';
import { Found, isSearchResult } from '../knowledge/passages';
import type { CallPlace } from './feed';
import { useTextAfter, type Visit } from './live-run';
import { CutReply, Reasoning, WhichModel } from './model-call';
import { CallContentDocument, type CallContentQuery, type CallHeadFragment } from './run.generated';
import classes from './run.module.css';
import { isSqlResult, SqlRows } from './sql-rows';
import { formatTokens } from './words';

/** Earlier calls start shut, and load their content when opened. */
const LAST_OPEN = 6;

export const CALL_ICONS: Record<CallKind, LucideIcon> = {
  model: Sparkles,
  tool: Wrench,
  run: Workflow,
  part: Group,
  runtime: Bot,
  runtimeTool: Wrench,
};

const PURPOSES: Record<string, string> = {
  stop: 'Judges the stop condition',
  goto: 'Judges a goto',
  memory: 'Writes the memory',
  knowledge: 'Before the prompt',
};

/** An HTTP step's call is named by its method and address. */
const isHttp = ({ kind, name }: CallHeadFragment): boolean => kind === 'tool' && /^[A-Z]+ https?:/.test(name);

/** An SQL step's is named by its command and its database. */
const isSql = ({ kind, name }: CallHeadFragment): boolean => kind === 'tool' && /^\w+ on [\w.-]+$/.test(name);

interface Props {
  visit: Pick<Visit, 'runId' | 'number' | 'item' | 'attempt'>;
  call: CallHeadFragment;
}

export function Calls({ visit }: { visit: Visit }): ReactNode {
  const { nodes } = visit.calls;
  return (
    <Labelled label="Calls">
      <div className={classes.rows}>
        {nodes.map((call, index) => (
          <Call key={call.id} visit={visit} call={call} startsOpen={index >= nodes.length - LAST_OPEN} />
        ))}
      </div>
    </Labelled>
  );
}

export function Call({ visit, call, startsOpen }: Props & { startsOpen: boolean }): ReactNode {
  const { kind, name, purpose, status, attempt, sends, startedAt, endedAt, costUsd, inputTokens } = call;
  const [open, setOpen] = useState(startsOpen);
  const Icon = isHttp(call) ? Globe : isSql(call) ? Database : CALL_ICONS[kind];
  return (
    <div role="group" aria-label={`Call ${call.number}: ${name}`}>
      <button type="button" className={classes.rowHead} aria-expanded={open} onClick={() => setOpen(!open)}>
        <ChevronRight className={classes.chevron} />
        <Icon />
        <Text span size="sm" fw={500} truncate>
          {name}
        </Text>
        {PURPOSES[purpose] && <Tag>{PURPOSES[purpose]}</Tag>}
        {call.stubbed && <Tag tone="attention">Not really made</Tag>}
        {visit.attempt > 1 && <Tag>Attempt {attempt}</Tag>}
        {sends > 1 && <Tag tone="attention">Sent {sends} times</Tag>}
        <span className={classes.figures}>
          <span className={classes.quiet}>
            {inputTokens !== null && `${formatTokens(call)} · cost ${formatCost(costUsd)} · `}
            {kind === 'model' && inputTokens === null && costUsd ? `${formatCost(costUsd)} reserved · ` : ''}
            {startedAt && <Elapsed from={startedAt} to={endedAt} />}
          </span>
          {status === 'succeeded' ? <StatusIcon status={status} /> : <StatusBadge status={status} />}
        </span>{' '}
      </button>
      {open && <Content visit={visit} call={call} />}
    </div>
  );
}

function useCallContent({ visit: { runId: id, number, item }, call }: Props): Loaded<CallContentQuery> {
  const query = useLoad(
    CallContentDocument,
    { id, number, item, after: String(call.number - 1) },
    { cache: false },
  );
  useDidUpdate(query.refresh, [call.status, call.sends]);
  return query;
}

/** Only what a model call says, as it streams. */
export function Reply({ visit, call }: Props): ReactNode {
  const { data, error } = useCallContent({ visit, call });
  const content = data?.run.visit?.calls.nodes[0];
  if (!content) return <ErrorNote error={error} />;
  if (isStoppedCall(content.status)) return <CutReply text={content.text} stopped />;
  if (content.status !== 'started')
    return content.text && <Result kind="model" text={content.text} structured={null} />;
  const place = { visit: visit.number, item: visit.item, call: call.number };
  return <Streaming place={place} start={content.text ?? ''} cursor={data.run.cursor} />;
}

/** What a co-agent or a called workflow was asked. */
function GivenToRun({ input, vars, edited }: { input?: Json; vars: Json; edited: boolean }): ReactNode {
  return (
    <>
      {input !== '' && <LabelledValue label="Input" value={input} />}
      {isJsonObject(vars) && Object.keys(vars).length > 0 && (
        <LabelledValue label={edited ? 'Variables, as edited by an approver' : 'Variables'} value={vars} />
      )}
    </>
  );
}

function Content({ visit, call }: Props): ReactNode {
  const { number, item } = visit;
  const { data, error } = useCallContent({ visit, call });
  const content = data?.run.visit?.calls.nodes[0];
  if (!content)
    return (
      <div className={classes.rowBody}>{error ? <ErrorNote error={error} /> : <Loading rows={1} />}</div>
    );

  const { status, system, cuts, args, edited, text, structured, lateResults, reasoning, notes } = content;
  return (
    <Stack gap="xs" className={classes.rowBody}>
      <WhichModel {...content} />
      {system && (
        <details className={classes.system}>
          <summary>System prompt</summary>
          <Value value={system} />
        </details>
      )}
      {cuts.length > 0 && (
        <Note tone="neutral" icon={Scissors} title="Cut to fit the model's context window">
          {cuts.join('\n')}
        </Note>
      )}
      {notes.map((note) => (
        <Note key={note} tone="neutral">
          {note}
        </Note>
      ))}
      <Reasoning text={reasoning} />
      {isHttp(call) ? (
        <HttpView request={args as HttpRequest} />
      ) : isSql(call) ? (
        <SqlView statement={args as Statement} />
      ) : call.kind === 'run' ? (
        <GivenToRun input={content.childRun?.input} vars={args} edited={edited} />
      ) : (
        <LabelledValue label={edited ? 'Arguments, as edited by an approver' : 'Arguments'} value={args} />
      )}
      {isReplyKind(call.kind) && status === 'started' ? (
        <Streaming
          place={{ visit: number, item, call: call.number }}
          start={text ?? ''}
          cursor={data.run.cursor}
        />
      ) : call.name === KNOWLEDGE_TOOL && isSearchResult(structured) ? (
        <Found {...structured} />
      ) : isReplyKind(call.kind) && (status === 'failed' || isStoppedCall(status)) ? (
        <CutReply text={text} stopped={isStoppedCall(status)} />
      ) : (
        <Result kind={call.kind} text={text} structured={structured} />
      )}
      {call.error && (
        <Note tone={isOpenCall(call.status) ? 'attention' : 'bad'}>
          <LongText text={call.error.message} />
        </Note>
      )}
      <LabelledValue label="Answers that came too late" value={lateResults} />
      {call.childRun && (
        <TextLink to="/runs/$id" params={{ id: call.childRun.id }}>
          Open this run of {call.name}
        </TextLink>
      )}
    </Stack>
  );
}

/** `start` is the reply as of `cursor`, and the feed has what came after it: no gap, and no repeat. */
function Streaming({ place, start, cursor }: { place: CallPlace; start: string; cursor: string }): ReactNode {
  const text = useDeferredValue(start + useTextAfter(place, cursor));
  return (
    <div role="group" aria-label="Reply" aria-busy>
      {text ? <Markdown text={text} /> : <span className={classes.quiet}>Waiting for the reply</span>}
    </div>
  );
}

function Result({
  kind,
  text,
  structured,
}: {
  kind: CallKind;
  text: string | null;
  structured: Json;
}): ReactNode {
  const parsed = useMemo(() => (text && /^\s*[[{]/.test(text) ? parseJsonText(text) : undefined), [text]);
  if (kind === 'tool' && isSqlResult(structured)) return <SqlRows result={structured} />;
  if (!isReplyKind(kind)) return <LabelledValue label="Result" value={structured ?? parsed ?? text} />;
  if (text === null) return null;
  return (
    <div role="group" aria-label="Reply">
      {parsed ? (
        <Value value={parsed} />
      ) : text ? (
        <Markdown text={text} />
      ) : (
        <span className={classes.quiet}>No text in this reply</span>
      )}
    </div>
  );
}
