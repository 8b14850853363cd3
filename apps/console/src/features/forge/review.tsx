import { type ComparedRow, type Json, type Review, type StepChange, whyCapIsShort } from '@forge/domain';
import { Code, Stack, Text, VisuallyHidden } from '@mantine/core';
import { Info } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLoad, useRefreshEvery } from '../../api/query';
import { LongText } from '../../ui/long-text';
import { Labelled } from '../../ui/page';
import { Note } from '../../ui/states';
import { Tag } from '../../ui/status';
import { STEP_MARKS, StepCanvas } from '../canvas/step-canvas';
import { DiffText } from '../editor/diff';
import { type Plan, PlanView } from '../plugins/bundle-plan';
import { CurrentReviewDocument } from './forge.generated';
import classes from './forge.module.css';

const LOOK_AGAIN_MS = 3000;

/** The schema types a review as any JSON. */
export const asReview = (value: Json): Review | null => value as unknown as Review | null;

/** Keeps a pending approval's review in the cache up to date, as others may edit what it is about. */
export function FreshReview({ id }: { id: string }): null {
  useRefreshEvery(LOOK_AGAIN_MS, useLoad(CurrentReviewDocument, { id }).refresh);
  return null;
}

/** Nothing in it is rendered as Markdown, which could hide a part of it. */
export function ReviewView({ review }: { review: Review }): ReactNode {
  const { summary, notes, facts = [], table, workflow, diff } = review;
  return (
    <Stack gap="sm">
      <Text size="md" fw={600}>
        {summary}
      </Text>
      {facts.map(({ label, value }) => (
        <Labelled key={label} label={label}>
          <LongText text={value} />
        </Labelled>
      ))}
      {table && <Compared rows={table} />}
      {workflow && <Steps {...workflow} />}
      {diff !== undefined && <DiffText label="Changes to the YAML" diff={diff} />}
      {review.import && <PlanView plan={{ ...(review.import as Plan), refusal: null, problems: [] }} />}
      {/* Last, so that a warning is next to the buttons however long the rest is. */}
      {notes.toReversed().map(({ tone, text }) => (
        <Note
          key={text}
          tone={tone}
          icon={tone === 'neutral' ? Info : undefined}
          role={tone === 'bad' ? 'alert' : undefined}
        >
          {text}
        </Note>
      ))}
    </Stack>
  );
}

export function OverCap({ review, capUsd }: { review: Review | null; capUsd: Json | undefined }): ReactNode {
  const warning = typeof capUsd === 'number' && capUsd > 0 && whyCapIsShort(capUsd, review?.leastCapUsd ?? 0);
  if (!warning) return null;
  return (
    <Note tone="attention" role="status">
      {warning}
    </Note>
  );
}

function Compared({ rows }: { rows: ComparedRow[] }): ReactNode {
  const sides = (['now', 'proposed'] as const).filter((side) => rows.some((row) => row[side] !== null));
  return (
    <table aria-label="Now and proposed" className={classes.compared}>
      <thead>
        <tr>
          <td />
          {sides.map((side) => (
            <th key={side} scope="col">
              {side === 'now' ? 'Now' : 'Proposed'}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={row.label}>
            <th scope="row">{row.label}</th>
            {sides.map((side, index) => {
              const differs = index === 1 && row.now !== row.proposed;
              return (
                <td key={side} data-tone={differs ? 'attention' : undefined}>
                  {differs && <VisuallyHidden>Changed to </VisuallyHidden>}
                  {row[side] ?? '–'}
                </td>
              );
            })}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Steps({
  steps,
  finally: final,
  changes,
}: {
  steps: unknown[];
  finally?: unknown[];
  changes: StepChange[];
}): ReactNode {
  return (
    <>
      {changes.length === 0 ? (
        <Text size="sm">No step changes.</Text>
      ) : (
        <ul aria-label="Changes to the steps" className={classes.changes}>
          {changes.map(({ id, change, fields }) => (
            <li key={id}>
              <Tag tone={STEP_MARKS[change].tone}>{STEP_MARKS[change].label}</Tag> <Code>{id}</Code>{' '}
              {fields.join(', ')}
            </li>
          ))}
        </ul>
      )}
      {steps.length > 0 && (
        <StepCanvas
          steps={steps}
          finalSteps={final}
          marks={new Map(changes.map(({ id, change }) => [id, change]))}
        />
      )}
    </>
  );
}
