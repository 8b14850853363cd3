import { isBranch, type Json, type JsonObject } from '@forge/domain';
import { ActionIcon } from '@mantine/core';
import { Check, ChevronRight, Copy, Download } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { useCopy } from './copy';
import { download } from './download';
import { formatCount } from './format';
import { LongText, MoreButton } from './long-text';
import { Labelled } from './page';
import classes from './value.module.css';

/** Rows shown before anything is clicked. A branch shares them among its children, and one with too few stays shut. */
const ROWS = 300;
const FIRST_CHILDREN = 50;
const MORE_CHILDREN = 200;

type Branch = Json[] | JsonObject;

function asText(value: Json): string {
  return typeof value === 'string' ? value : JSON.stringify(value, null, 2);
}

function save(value: Json): void {
  download(typeof value === 'string' ? 'value.txt' : 'value.json', asText(value));
}

/** Any value, of any size: it draws only what is open. Copy and Download give the whole of it. */
export function Value({ value }: { value: Json }): ReactNode {
  const clipboard = useCopy();
  return (
    <div className={classes.value}>
      <div className={classes.tools}>
        <ActionIcon
          variant="default"
          size={24}
          aria-label="Copy"
          title="Copy"
          onClick={() => clipboard.copy(asText(value))}
        >
          {clipboard.copied ? <Check /> : <Copy />}
        </ActionIcon>
        <ActionIcon
          variant="default"
          size={24}
          aria-label="Download"
          title="Download"
          onClick={() => save(value)}
        >
          <Download />
        </ActionIcon>
      </div>
      {typeof value === 'string' && value !== '' ? (
        <span className={classes.prose}>
          <LongText text={value} />
        </span>
      ) : isBranch(value) ? (
        <Children branch={value} rows={ROWS} />
      ) : (
        <Leaf value={value} />
      )}
    </div>
  );
}

/** Nothing, where there is no value. */
export function LabelledValue({ label, value }: { label: string; value: Json | undefined }): ReactNode {
  if (value === undefined || value === null) return null;
  return (
    <Labelled label={label}>
      <Value value={value} />
    </Labelled>
  );
}

function Leaf({ value }: { value: Exclude<Json, Branch> }): ReactNode {
  if (typeof value !== 'string') return <span className={classes.literal}>{String(value)}</span>;
  return (
    <span className={classes.string}>
      <LongText text={`"${value}"`} limit={1000} />
    </span>
  );
}

function Children({ branch, rows }: { branch: Branch; rows: number }): ReactNode {
  const entries = useMemo(() => Object.entries(branch), [branch]);
  const [shown, setShown] = useState(FIRST_CHILDREN);
  if (entries.length === 0) return <span className={classes.key}>{Array.isArray(branch) ? '[]' : '{}'}</span>;
  const share = rows / Math.min(entries.length, shown);
  return (
    <>
      {entries.slice(0, shown).map(([name, child]) => (
        <Row key={name} name={name} value={child} rows={share - 1} />
      ))}
      {entries.length > shown && (
        <MoreButton onClick={() => setShown(shown + MORE_CHILDREN)}>
          Show more ({formatCount(entries.length - shown)} left)
        </MoreButton>
      )}
    </>
  );
}

function Row({ name, value, rows }: { name: string; value: Json; rows: number }): ReactNode {
  const size = useMemo(() => (isBranch(value) ? Object.keys(value).length : 0), [value]);
  const [open, setOpen] = useState(Math.min(size, FIRST_CHILDREN) <= rows);
  const key = <span className={classes.key}>{name.length > 200 ? `${name.slice(0, 200)}…` : name}: </span>;
  if (!isBranch(value) || size === 0) {
    return (
      <div>
        {key}
        {isBranch(value) ? <Children branch={value} rows={0} /> : <Leaf value={value} />}
      </div>
    );
  }
  return (
    <div>
      <button type="button" className={classes.toggle} aria-expanded={open} onClick={() => setOpen(!open)}>
        {key}
        <span className={classes.key}>{formatCount(size, Array.isArray(value) ? 'item' : 'field')}</span>
        <ChevronRight />
      </button>
      {open && (
        <div className={classes.nested}>
          <Children branch={value} rows={rows} />
        </div>
      )}
    </div>
  );
}
