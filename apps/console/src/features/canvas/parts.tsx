import { VisuallyHidden } from '@mantine/core';
import {
  type Edge,
  EdgeLabelRenderer,
  type EdgeProps,
  Handle,
  type Node,
  type NodeProps,
  Position,
} from '@xyflow/react';
import {
  Brain,
  ChevronsDownUp,
  ChevronsUpDown,
  CircleHelp,
  CircleStop,
  CircleX,
  CornerDownRight,
  Flag,
  Layers,
  type LucideIcon,
  Play,
  Repeat,
  RotateCcw,
  Split,
  TriangleAlert,
  Undo2,
  UserCheck,
} from 'lucide-react';
import { createContext, type ReactNode, use } from 'react';
import { formatCount } from '../../ui/format';
import { STATUSES, StatusIcon, Tag, type Tone } from '../../ui/status';
import { KIND_EDITORS } from '../editor/steps/kinds';
import classes from './canvas.module.css';
import type { Link, Marker, StepBox } from './graph';
import type { Layout } from './layout';
import { STEP_MARKS, type StepCanvasProps } from './step-canvas';

export type StepNode = Node<{ box: StepBox; exits: string }, 'step'>;
export type MarkerNode = Node<{ box: Marker }, 'marker'>;
export type FrameNode = Node<Record<string, never>, 'frame'>;
export type LineEdge = Edge<{ link: Link; line: Layout['lines'][number] }, 'line'>;

/** What changes while the layout stays. `tabStop` is the key of the one step that Tab reaches. */
export const CanvasContext = createContext<
  Omit<StepCanvasProps, 'steps'> & { tabStop?: string; onFold?: (id: string) => void }
>({});

const NO_KIND = { label: 'Unfinished', icon: CircleHelp };

const TRAITS = [
  { has: 'condition', label: 'Only if its condition holds', icon: Split, tone: 'neutral' },
  { has: 'asks', label: 'Asks a person', icon: UserCheck, tone: 'attention' },
  { has: 'fansOut', label: 'Once for each item', icon: Layers, tone: 'neutral' },
  { has: 'retries', label: 'Retries', icon: RotateCcw, tone: 'neutral' },
  { has: 'remembers', label: 'Changes the memory', icon: Brain, tone: 'neutral' },
  { has: 'undoes', label: 'Undone if the run fails', icon: Undo2, tone: 'neutral' },
] as const;

const MARKERS: Record<Marker['role'], { icon: LucideIcon; tone: Tone }> = {
  start: { icon: Play, tone: 'neutral' },
  finally: { icon: Play, tone: 'neutral' },
  end: { icon: Flag, tone: 'neutral' },
  stop: { icon: CircleStop, tone: 'neutral' },
  fail: { icon: CircleX, tone: 'bad' },
  jump: { icon: CornerDownRight, tone: 'active' },
  missing: { icon: TriangleAlert, tone: 'bad' },
};

export const LINK_TONES: Record<Link['role'], Tone> = {
  next: 'neutral',
  enter: 'neutral',
  order: 'neutral',
  stop: 'neutral',
  goto: 'active',
  error: 'bad',
  reject: 'bad',
  timeout: 'attention',
};

const HANDLES = (
  <>
    <Handle type="target" position={Position.Top} isConnectable={false} />
    <Handle type="source" position={Position.Bottom} isConnectable={false} />
  </>
);

export function StepView({ data: { box, exits } }: NodeProps<StepNode>): ReactNode {
  const { selectedId, onSelect, states, marks, tabStop, onFold } = use(CanvasContext);
  const { key, id, number, kind, summary } = box;
  const { label, icon: Icon } = kind ? KIND_EDITORS[kind] : NO_KIND;
  const state = states?.get(id);
  const change = marks?.get(id);
  const mark = change && STEP_MARKS[change];
  return (
    <>
      {HANDLES}
      <button
        type="button"
        className={classes.step}
        data-step={key}
        data-tone={state ? STATUSES[state.status].tone : mark?.tone}
        data-unreached={(states && !state) || undefined}
        aria-current={id === selectedId ? 'step' : undefined}
        tabIndex={key === tabStop ? 0 : -1}
        onClick={() => onSelect?.(id, number - 1)}
      >
        <span className={classes.kind}>
          <Icon />
        </span>
        <span className={classes.words}>
          <span className={classes.name}>
            <span className={classes.id}>
              {number}. {id || 'Unnamed'}
            </span>{' '}
            {TRAITS.filter(({ has }) => box[has]).map(({ has, label: trait, icon: Trait, tone }) => (
              <span
                key={has}
                className={classes.trait}
                data-tone={tone}
                role="img"
                aria-label={trait}
                title={trait}
              >
                <Trait />
              </span>
            ))}
          </span>{' '}
          <span className={classes.summary} title={summary}>
            {label}
            {summary && ` · ${summary}`}
          </span>
        </span>
        {state && state.visits > 1 && (
          <span className={classes.visits} title={formatCount(state.visits, 'visit')}>
            <Repeat /> {formatCount(state.visits)}
            <VisuallyHidden> visits</VisuallyHidden>
          </span>
        )}
        {state && <StatusIcon status={state.status} />}
        {mark && <Tag tone={mark.tone}>{mark.label}</Tag>}
        <VisuallyHidden>
          {states && !state && 'Not reached. '}
          {exits}
        </VisuallyHidden>
      </button>
      {box.folded !== undefined && (
        <button
          type="button"
          className={classes.fold}
          data-repeatable
          aria-label={`${box.folded ? 'Unfold' : 'Fold'} step ${number}`}
          title={box.folded ? 'Show its steps' : 'Hide its steps'}
          aria-expanded={!box.folded}
          tabIndex={key === tabStop ? 0 : -1}
          onClick={() => onFold?.(id)}
        >
          {box.folded ? <ChevronsUpDown /> : <ChevronsDownUp />}
        </button>
      )}
    </>
  );
}

export function FrameView(): ReactNode {
  return <div className={classes.frame} />;
}

export function MarkerView({ data: { box } }: NodeProps<MarkerNode>): ReactNode {
  const { icon: Icon, tone } = MARKERS[box.role];
  return (
    <div className={classes.marker} data-tone={tone} title={box.text}>
      {HANDLES}
      <Icon />
      <span>{box.text}</span>
    </div>
  );
}

export function LineView({ data, markerEnd }: EdgeProps<LineEdge>): ReactNode {
  if (!data) return null;
  const { link, line } = data;
  const { x, y, width, height } = line.label;
  const tone = LINK_TONES[link.role];
  return (
    <>
      <path
        d={line.path}
        transform={line.origin && `translate(${line.origin.x} ${line.origin.y})`}
        markerEnd={markerEnd}
        className={classes.line}
        data-tone={tone}
        data-role={link.role}
      />
      {link.label && (
        <EdgeLabelRenderer>
          <div
            aria-hidden
            className={classes.label}
            data-tone={tone}
            data-beside={link.from === link.to || undefined}
            style={{ translate: `${x}px ${y}px`, width, height }}
          >
            <span title={link.label}>{link.label}</span>
          </div>
        </EdgeLabelRenderer>
      )}
    </>
  );
}
