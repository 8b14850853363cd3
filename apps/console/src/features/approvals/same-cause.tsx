import type { Labels } from '@forge/domain';
import { Button, Checkbox, Group, Radio, Stack, Text, Textarea } from '@mantine/core';
import { useForm } from '@mantine/form';
import { useDisclosure } from '@mantine/hooks';
import { Layers } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { client } from '../../api/client';
import { useLive } from '../../api/live';
import { useLoad } from '../../api/query';
import { Dialog } from '../../ui/dialog';
import { useSubmit } from '../../ui/form';
import { formatCount } from '../../ui/format';
import { LeaveGuard } from '../../ui/leave-guard';
import { ErrorNote, Note } from '../../ui/states';
import { RelativeTime } from '../../ui/time';
import { Unloaded } from '../../ui/when-loaded';
import { ApprovalsChangedDocument } from './changes.generated';
import { Report } from './decide-many';
import classes from './inbox-page.module.css';
import { PreviewView, readPreview } from './preview';
import {
  AnswerUnknownOutcomesDocument,
  type AnswerUnknownOutcomesMutation,
  SameCauseCountDocument,
  SameCauseDocument,
  type SameCauseQuery,
} from './same-cause.generated';

const ANSWERS = {
  approve: {
    label: 'Call again',
    about: 'Any that was carried out will happen twice.',
    done: 'approved, to be sent again',
  },
  takeAsDone: {
    label: 'Take as done',
    about: 'Nothing is sent. Each run goes on with no result from its call.',
    done: 'taken as done',
  },
  reject: { label: 'Fail the step', about: 'Nothing is sent.', done: 'rejected' },
} as const;

type Listed = SameCauseQuery['unknownOutcomesLike'];

/** For a question about an unknown outcome. It stays when that is answered, as others may be left. */
export function SameCause({ id, isPending }: { id: string; isPending: boolean }): ReactNode {
  const { data, refresh } = useLoad(SameCauseCountDocument, { id }, { cache: false });
  useLive(ApprovalsChangedDocument, refresh);
  const [answering, { open, close }] = useDisclosure();
  const total = data?.unknownOutcomesLike.total ?? 0;
  return (
    <>
      {total > (isPending ? 1 : 0) && (
        <Note tone="neutral" icon={Layers}>
          <Stack gap="xs" align="start">
            Waiting for you with this same cause: {formatCount(total, 'call')}.
            <Button size="xs" variant="default" onClick={open}>
              Answer them together
            </Button>
          </Stack>
        </Note>
      )}
      {answering && <SameCauseDialog id={id} onClose={close} />}
    </>
  );
}

/** The list is read once, so what is answered is what was shown. */
function SameCauseDialog({ id, onClose }: { id: string; onClose: () => void }): ReactNode {
  const { data, error, refresh } = useLoad(SameCauseDocument, { id }, { cache: false });
  return (
    <Dialog title="Calls whose outcome is unknown" size={720} onClose={onClose}>
      {data ? (
        <AnswerForm first={data.unknownOutcomesLike} onClose={onClose} />
      ) : (
        <Unloaded error={error} refresh={refresh} />
      )}
    </Dialog>
  );
}

function AnswerForm({ first, onClose }: { first: Listed; onClose: () => void }): ReactNode {
  const [{ nodes, total }] = useState(first);
  const [results, setResults] = useState<AnswerUnknownOutcomesMutation['answerUnknownOutcomes']>();
  const form = useForm({
    initialValues: { ids: nodes.map(({ id }) => id), decision: '' as keyof typeof ANSWERS | '', comment: '' },
  });
  const { ids, decision } = form.values;
  const { onSubmit, busy, error } = useSubmit(form, async ({ comment }) => {
    if (!decision) return;
    const variables = { ids, decision, comment: comment.trim() || undefined };
    setResults(
      (await client.mutate({ mutation: AnswerUnknownOutcomesDocument, variables })).data
        ?.answerUnknownOutcomes,
    );
  });
  if (results && decision)
    return <Report rows={nodes} done={ANSWERS[decision].done} results={results} onClose={onClose} />;
  if (nodes.length === 0) return <Text size="sm">They have all been answered.</Text>;

  const toggle = (id: string): void =>
    form.setFieldValue('ids', ids.includes(id) ? ids.filter((each) => each !== id) : [...ids, id]);
  return (
    <form onSubmit={onSubmit}>
      <Stack>
        <Text size="sm">{nodes[0]?.message} Untick any that need another answer.</Text>
        <ul className={classes.batch} aria-label="Calls" tabIndex={0}>
          {nodes.map(({ id, previews, createdAt, run }, index) => (
            <li key={id}>
              <Stack gap="xs">
                <Group gap="xs">
                  <Checkbox
                    label={`Call ${index + 1}`}
                    checked={ids.includes(id)}
                    onChange={() => toggle(id)}
                  />
                  <Text size="xs" c="dimmed">
                    {Object.entries((run?.labels ?? {}) as Labels).map(
                      ([name, value]) => `${name}: ${value} · `,
                    )}
                    <RelativeTime at={createdAt} />
                  </Text>
                </Group>
                {previews
                  .flatMap((each) => readPreview(each) ?? [])
                  .map((preview, place) => (
                    <PreviewView key={place} preview={preview} />
                  ))}
              </Stack>
            </li>
          ))}
        </ul>
        {total > nodes.length && (
          <Note tone="neutral">
            These are the oldest {nodes.length} of {formatCount(total)}. The rest are listed once these are
            answered.
          </Note>
        )}
        <Radio.Group label="Your answer to each" {...form.getInputProps('decision')}>
          <Stack gap="xs" mt={6}>
            {Object.entries(ANSWERS).map(([value, { label, about }]) => (
              <Radio key={value} value={value} label={label} description={about} />
            ))}
          </Stack>
        </Radio.Group>
        <Textarea
          label="Comment"
          description="Optional. It is recorded with each."
          autosize
          maxRows={8}
          {...form.getInputProps('comment')}
        />
        <ErrorNote error={error} />
        <Group justify="end" gap="xs">
          <Button variant="default" disabled={busy} onClick={onClose}>
            Cancel
          </Button>
          <Button type="submit" loading={busy} disabled={!decision || ids.length === 0}>
            Answer {formatCount(ids.length, 'question')}
          </Button>
        </Group>
      </Stack>
      <LeaveGuard isDirty={form.isDirty()} isBusy={busy} />
    </form>
  );
}
