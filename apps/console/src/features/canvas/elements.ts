import { MarkerType } from '@xyflow/react';
import type { StepGraph } from './graph';
import type { Layout, Rect } from './layout';
import { type FrameNode, type LineEdge, LINK_TONES, type MarkerNode, type StepNode } from './parts';

/** The lines in words, by the key of the step that they leave, for someone who cannot see them. */
function exitsOf({ boxes, links }: StepGraph): Map<string, string> {
  const names = new Map(boxes.map((box) => [box.key, box.type === 'step' ? `step ${box.number}` : box.text]));
  const exits = new Map<string, string>();
  for (const { from, to, role, label, loops } of links) {
    if (role === 'order' || role === 'next') continue;
    exits.set(
      from,
      `${exits.get(from) ?? ''} ${label || 'then'}: ${loops ? 'back to ' : ''}${names.get(to)}.`,
    );
  }
  return exits;
}

/** A laid-out graph, as React Flow takes it. */
export function elementsOf(
  graph: StepGraph,
  layout: Layout,
): { nodes: (StepNode | MarkerNode | FrameNode)[]; edges: LineEdge[] } {
  const exits = exitsOf(graph);
  const nodes = graph.boxes.map((box): StepNode | MarkerNode => {
    const { x, y, width, height } = layout.boxes.get(box.key) as Rect;
    const node = {
      id: box.key,
      position: { x, y },
      width,
      height,
      // Without it, each edit would hide the lines until its boxes were measured again.
      measured: { width, height },
      domAttributes: { 'aria-roledescription': undefined },
    };
    return box.type === 'step'
      ? { ...node, type: 'step', data: { box, exits: exits.get(box.key) ?? '' } }
      : { ...node, type: 'marker', data: { box } };
  });
  const edges = graph.links.flatMap((link, index): LineEdge[] => {
    const line = layout.lines[index];
    if (!line || link.role === 'order') return [];
    return [
      {
        id: `line-${index}`,
        type: 'line',
        source: link.from,
        target: link.to,
        data: { link, line },
        markerEnd: { type: MarkerType.ArrowClosed, color: `var(--line-${LINK_TONES[link.role]})` },
        domAttributes: { 'aria-hidden': true },
      },
    ];
  });
  const frames = [...layout.frames].map(([key, { x, y, width, height }]): FrameNode => ({
    id: `frame-${key}`,
    type: 'frame',
    position: { x, y },
    width,
    height,
    measured: { width, height },
    zIndex: -1,
    data: {},
    domAttributes: { 'aria-hidden': true, 'aria-roledescription': undefined },
  }));
  return { nodes: [...frames, ...nodes], edges };
}
