import { ActionIcon, useComputedColorScheme } from '@mantine/core';
import { useElementSize } from '@mantine/hooks';
import { Background, Panel, ReactFlow, ReactFlowProvider, useReactFlow, type Viewport } from '@xyflow/react';
import '@xyflow/react/base.css';
import { Maximize, Minus, Plus } from 'lucide-react';
import {
  type KeyboardEvent,
  type ReactNode,
  useEffect,
  useEffectEvent,
  useMemo,
  useReducer,
  useState,
} from 'react';
import classes from './canvas.module.css';
import { elementsOf } from './elements';
import { graphOf } from './graph';
import { layOut, type Rect, type Shape, shapeOf } from './layout';
import { CanvasContext, FrameView, LineView, MarkerView, StepView } from './parts';
import type { StepCanvasProps } from './step-canvas';

const NODE_TYPES = { step: StepView, marker: MarkerView, frame: FrameView };
const EDGE_TYPES = { line: LineView };

const MARGIN = 24;
/** Any smaller and the words cannot be read, so a long definition starts at its top instead. */
const READABLE_ZOOM = 0.8;
/** Nothing shows that there is more to the side, so it goes this far to fit the whole width. */
const NARROWEST_ZOOM = 0.45;

type Size = Pick<Rect, 'width' | 'height'>;

function firstView(bounds: Rect, { width, height }: Size): Viewport {
  const [across, down] = [(width - 2 * MARGIN) / bounds.width, (height - 2 * MARGIN) / bounds.height];
  const zoom = Math.min(1, Math.max(READABLE_ZOOM, down), Math.max(NARROWEST_ZOOM, across));
  return {
    zoom,
    // The steps stand at x = 0, and come first when not everything fits.
    x: width / 2 - (zoom <= across ? (bounds.x + bounds.width / 2) * zoom : 0),
    y: Math.max(MARGIN, (height - bounds.height * zoom) / 2),
  };
}

/** The same view if the box is in it, else one with the box in the middle. */
function viewWith(box: Rect | undefined, view: Viewport, size: Size): Viewport {
  if (!box) return view;
  const along = (offset: number, start: number, length: number, room: number): number => {
    const [from, to] = [offset + start * view.zoom, offset + (start + length) * view.zoom];
    return from >= 0 && to <= room ? offset : offset + (room - from - to) / 2;
  };
  return {
    zoom: view.zoom,
    x: along(view.x, box.x, box.width, size.width),
    y: along(view.y, box.y, box.height, size.height),
  };
}

/** The arrow keys, Home and End move between the steps, which are one stop for Tab. */
function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const steps = [...event.currentTarget.querySelectorAll<HTMLElement>('[data-step]')];
  const at = steps.findIndex((step) => step === event.target);
  const places: Record<string, number> = {
    ArrowDown: at + 1,
    ArrowUp: at - 1,
    Home: 0,
    End: steps.length - 1,
  };
  const to = places[event.key];
  if (at < 0 || to === undefined) return;
  event.preventDefault();
  steps[to]?.focus({ preventScroll: true });
}

export function Flow(props: StepCanvasProps): ReactNode {
  const { ref, width, height } = useElementSize<HTMLDivElement>();
  return (
    <div ref={ref} className={classes.fill}>
      {width > 0 && (
        <ReactFlowProvider>
          <Diagram {...props} size={{ width, height }} />
        </ReactFlowProvider>
      )}
    </div>
  );
}

function Diagram({
  steps,
  finalSteps,
  selectedId,
  onSelect,
  states,
  marks,
  size,
}: StepCanvasProps & { size: Size }): ReactNode {
  const flow = useReactFlow();
  const [folded, onFold] = useReducer(
    (ids: ReadonlySet<string>, id: string) =>
      new Set(ids.has(id) ? [...ids].filter((each) => each !== id) : [...ids, id]),
    new Set<string>(),
  );
  const graph = useMemo(() => graphOf(steps, { finalSteps, folded }), [steps, finalSteps, folded]);
  const shape = useMemo(() => JSON.stringify(shapeOf(graph)), [graph]);
  const layout = useMemo(() => layOut(JSON.parse(shape) as Shape), [shape]);
  const { nodes, edges } = useMemo(() => elementsOf(graph, layout), [graph, layout]);

  const boxes = graph.boxes.filter((box) => box.type === 'step');
  // With nothing chosen, it follows the run to where it is or went wrong.
  const wanted =
    boxes.find(({ id }) => id === selectedId) ??
    boxes.findLast(({ id }) => !['succeeded', 'skipped'].includes(states?.get(id)?.status ?? 'succeeded'));
  const [focused, setFocused] = useState<string>();
  const tabStop = (boxes.find(({ key }) => key === focused) ?? wanted ?? boxes[0])?.key;
  const context = useMemo(
    () => ({ selectedId, onSelect, states, marks, tabStop, onFold }),
    [selectedId, onSelect, states, marks, tabStop],
  );

  const reveal = (key: string | undefined, view: Viewport): Viewport =>
    viewWith(layout.boxes.get(key ?? ''), view, size);
  const [first] = useState(() => reveal(wanted?.key, firstView(layout.bounds, size)));
  const [ready, setReady] = useState(false);
  const place = useEffectEvent((afresh: boolean) => {
    if (ready)
      void flow.setViewport(
        reveal(wanted?.key, afresh ? firstView(layout.bounds, size) : flow.getViewport()),
      );
  });
  useEffect(() => place(true), [size.width, layout.bounds.width]);
  useEffect(() => place(false), [wanted?.key]);

  return (
    <CanvasContext value={context}>
      <ReactFlow
        aria-label="Steps, as a diagram"
        nodes={nodes}
        edges={edges}
        nodeTypes={NODE_TYPES}
        edgeTypes={EDGE_TYPES}
        forceColorMode={useComputedColorScheme()}
        defaultViewport={first}
        minZoom={0.05}
        maxZoom={1.5}
        panOnScroll
        zoomOnDoubleClick={false}
        nodesDraggable={false}
        nodesConnectable={false}
        nodesFocusable={false}
        edgesFocusable={false}
        elementsSelectable={false}
        disableKeyboardA11y
        deleteKeyCode={null}
        panActivationKeyCode={null}
        onInit={() => setReady(true)}
        onKeyDown={moveFocus}
        onFocus={({ target }) => {
          if (!target.dataset.step) return;
          setFocused(target.dataset.step);
          if (target.matches(':focus-visible'))
            void flow.setViewport(reveal(target.dataset.step, flow.getViewport()));
        }}
      >
        <Background gap={18} />
        <Panel position="bottom-left">
          <ActionIcon.Group>
            <ActionIcon
              variant="default"
              aria-label="Zoom out"
              data-repeatable
              onClick={() => void flow.zoomOut()}
            >
              <Minus />
            </ActionIcon>
            <ActionIcon
              variant="default"
              aria-label="Zoom in"
              data-repeatable
              onClick={() => void flow.zoomIn()}
            >
              <Plus />
            </ActionIcon>
            <ActionIcon
              variant="default"
              aria-label="Show all the steps"
              onClick={() => void flow.fitBounds(layout.bounds)}
            >
              <Maximize />
            </ActionIcon>
          </ActionIcon.Group>
        </Panel>
      </ReactFlow>
    </CanvasContext>
  );
}
