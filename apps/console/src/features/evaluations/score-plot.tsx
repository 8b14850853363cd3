import { formatShare } from '@forge/domain';
import { Group, Paper, Title } from '@mantine/core';
import type { ReactNode, SVGProps } from 'react';
import { latestByVersion } from './comparing';
import type { ResultFragment } from './evaluations.generated';
import classes from './score-plot.module.css';

const COLOURS = ['#6366f1', '#f0712c', '#14a085', '#c04fc9', '#8a8a96'];
const DASHES = [undefined, '6 3', '2 3'];

/** Told apart by their dashes as well as their colours. */
function strokeOf(index: number): SVGProps<SVGLineElement> {
  return {
    stroke: COLOURS[index % COLOURS.length],
    strokeDasharray: DASHES[index % DASHES.length],
    strokeWidth: 2,
  };
}

/** The newest scores of each version. `results` are newest first. */
export function ScorePlot({ results }: { results: ResultFragment[] }): ReactNode {
  const versions = latestByVersion(results);
  if (versions.length === 0) return null;
  const scorers = new Map(
    versions
      .flatMap(({ scores }) => scores ?? [])
      .map(({ scorer, modelLabelled }) => [scorer, modelLabelled]),
  );
  const xOf = (at: number): string => `${(100 * (at + 0.5)) / versions.length}%`;
  const yOf = (share: number): string => `${100 * (1 - share)}%`;
  const series = [...scorers].map(([scorer, modelLabelled]) => ({
    label: modelLabelled ? `${scorer} (model-labelled)` : scorer,
    points: versions.flatMap(({ version, scores }, at) =>
      (scores ?? [])
        .filter((score) => score.scorer === scorer)
        .map(({ value }) => ({ x: xOf(at), y: yOf(value), words: `v${version} ${formatShare(value)}` })),
    ),
  }));
  const summary = series
    .map(({ label, points }) => `${label}: ${points.map(({ words }) => words).join(', ')}`)
    .join('. ');
  return (
    <Paper withBorder p="md">
      <Group justify="space-between" gap="xs">
        <Title order={2}>Scores by version</Title>
        <Group gap="sm" fz="xs" c="dimmed">
          {series.map(({ label }, index) => (
            <span key={label}>
              <svg className={classes.key} aria-hidden>
                <line x2="100%" y1="50%" y2="50%" {...strokeOf(index)} />
              </svg>
              {label}
            </span>
          ))}
        </Group>
      </Group>
      <svg role="img" aria-label={`Scores by version. ${summary}`} className={classes.plot}>
        {[0, 0.5, 1].map((share) => (
          <g key={share}>
            <line x2="100%" y1={yOf(share)} y2={yOf(share)} className={classes.rule} />
            <text x={-8} y={yOf(share)} dy={4} textAnchor="end">
              {formatShare(share)}
            </text>
          </g>
        ))}
        {versions.map(({ version }, at) => (
          <text key={version} x={xOf(at)} y="100%" dy={20} textAnchor="middle">
            v{version}
          </text>
        ))}
        {series.map(({ label, points }, index) =>
          points.map(({ x, y, words }, at) => (
            <g key={`${label} ${x}`}>
              <line
                x1={points[at - 1]?.x ?? x}
                y1={points[at - 1]?.y ?? y}
                x2={x}
                y2={y}
                {...strokeOf(index)}
              />
              <circle cx={x} cy={y} r={Math.max(6 - 1.5 * index, 2.5)} fill={strokeOf(index).stroke}>
                <title>{`${label}: ${words}`}</title>
              </circle>
            </g>
          )),
        )}
      </svg>
    </Paper>
  );
}
