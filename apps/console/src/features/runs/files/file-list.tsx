import { formatSize, hasEnded } from '@forge/domain';
import { ActionIcon, Text } from '@mantine/core';
import {
  ChevronRight,
  Download,
  File,
  FileBraces,
  FileImage,
  FileSpreadsheet,
  FileText,
  type LucideIcon,
} from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useLoad, useRefreshEvery } from '../../../api/query';
import { formatCount } from '../../../ui/format';
import { MoreButton } from '../../../ui/long-text';
import { Section } from '../../../ui/page';
import { ErrorNote } from '../../../ui/states';
import { type Run, useRefreshOn } from '../live-run';
import shared from '../run.module.css';
import { OPEN_RUN_POLL_MS } from '../words';
import { FilePreview, type ListedFile } from './file-preview';
import { RunFilesDocument } from './files.generated';
import classes from './files.module.css';
import { type FileView, viewOf } from './reading';

/** The first few that are small start open. */
const FIRST_OPEN = 3;
const SMALL_BYTES = 1024 * 1024;
const PAGE_SIZE = 20;

const ICONS: Record<FileView, LucideIcon> = {
  image: FileImage,
  markdown: FileText,
  table: FileSpreadsheet,
  json: FileBraces,
  text: FileText,
};

/** Nothing, until the run has one. */
export function RunFiles({ run }: { run: Run }): ReactNode {
  const { data, error, refresh } = useLoad(RunFilesDocument, { id: run.id }, { cache: false });
  useRefreshOn(({ type }) => type === 'file', refresh);
  // A child's files are in the child's log.
  useRefreshEvery(!hasEnded(run.status) && OPEN_RUN_POLL_MS, refresh);
  if (!data?.run.files.length) return <ErrorNote error={error} />;
  return (
    <Section title="Files">
      <FileList files={data.run.files} />
    </Section>
  );
}

interface ListProps {
  files: ListedFile[];
  /** Which start open. Default: any that can be shown. */
  opens?: 'images';
}

export function FileList({ files, opens }: ListProps): ReactNode {
  const mayOpen = ({ size, mediaType }: ListedFile): boolean =>
    opens ? viewOf(mediaType) === 'image' : size <= SMALL_BYTES;
  const [shown, setShown] = useState(PAGE_SIZE);
  return (
    <div>
      <div className={shared.rows}>
        {files.slice(0, shown).map((file, index) => (
          <FileRow key={file.id} file={file} startsOpen={index < FIRST_OPEN && mayOpen(file)} />
        ))}
      </div>
      {files.length > shown && (
        <MoreButton onClick={() => setShown(shown + 5 * PAGE_SIZE)}>
          Show more ({formatCount(files.length - shown, 'file')} left)
        </MoreButton>
      )}
    </div>
  );
}

function FileRow({ file, startsOpen }: { file: ListedFile; startsOpen: boolean }): ReactNode {
  const { name, mediaType, size, path } = file;
  const [open, setOpen] = useState(startsOpen);
  const view = viewOf(mediaType);
  const Icon = view ? ICONS[view] : File;
  return (
    <div role="group" aria-label={name}>
      <div className={classes.head}>
        <button
          type="button"
          className={shared.rowHead}
          disabled={!view}
          aria-expanded={view && open}
          onClick={() => setOpen(!open)}
        >
          <ChevronRight className={shared.chevron} visibility={view ? undefined : 'hidden'} />
          <Icon />
          <Text span size="sm" fw={500} truncate className={shared.grow}>
            {name}
          </Text>
          <span className={shared.quiet}>{formatSize(size)}</span>
        </button>
        <ActionIcon
          component="a"
          href={path}
          download={name}
          variant="subtle"
          color="gray"
          aria-label={`Download ${name}`}
          title="Download"
        >
          <Download />
        </ActionIcon>
      </div>
      {view && open && (
        <div className={shared.rowBody}>
          <FilePreview file={file} view={view} />
        </div>
      )}
    </div>
  );
}
