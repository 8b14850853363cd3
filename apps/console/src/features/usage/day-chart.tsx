import { Group, Paper, Title } from '@mantine/core';
import type { ReactNode } from 'react';
import { axisTop, formatDay, type Totals } from './figures';
import classes from './usage.module.css';

type Day = Totals & { day: string };

interface Props {
  title: string;
  /** What the picture shows, for someone who cannot see it. */
  summary: string;
  days: Day[];
  /** Stacked from the bottom. */
  series: { label: string; fill: 'main' | 'bad'; value: (day: Day) => number }[];
  /** A day whose bar is not the whole of it gets a hatched cap. */
  partial?: { label: string; applies: (day: Day) => boolean };
  /** The lowest that the axis may end. */
  least: number;
  format: (value: number) => string;
  describe: (day: Day) => string;
}

export function DayChart({
  title,
  summary,
  days,
  series,
  partial,
  least,
  format,
  describe,
}: Props): ReactNode {
  const top = axisTop(
    Math.max(...days.map((day) => series.reduce((sum, { value }) => sum + value(day), 0))),
    least,
  );
  const labelled = [days[0], days[Math.floor(days.length / 2)], days.at(-1)];
  const keys = [
    ...series,
    ...(partial && days.some(partial.applies) ? [{ label: partial.label, fill: 'unknown' }] : []),
  ];
  return (
    <Paper withBorder p="md">
      <Group justify="space-between" gap="xs" mb="lg">
        <Title order={2}>{title}</Title>
        <div className={classes.legend}>
          {keys.map(({ label, fill }) => (
            <span key={label}>
              <i className={classes.fill} data-fill={fill} /> {label}
            </span>
          ))}
        </div>
      </Group>
      <div
        role="img"
        aria-label={`${title}: ${summary}. The table view has each day.`}
        className={classes.chart}
      >
        <div className={classes.axis}>
          {[top, top / 2, 0].map((value) => (
            <span key={value}>{format(value)}</span>
          ))}
        </div>
        <div className={classes.plot}>
          {days.map((day) => (
            <div key={day.day} className={classes.day} title={`${formatDay(day.day)}: ${describe(day)}`}>
              {series.map(
                ({ label, fill, value }) =>
                  value(day) > 0 && (
                    <i
                      key={label}
                      className={classes.fill}
                      data-fill={fill}
                      style={{ height: `${(100 * value(day)) / top}%` }}
                    />
                  ),
              )}
              {partial?.applies(day) && <i className={classes.fill} data-fill="unknown" />}
            </div>
          ))}
        </div>
        <div className={classes.dates}>
          {labelled.map((day, index) => day && <span key={index}>{formatDay(day.day)}</span>)}
        </div>
      </div>
    </Paper>
  );
}
