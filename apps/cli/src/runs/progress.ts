import { isJsonObject } from '@forge/domain';
import { neededOptions } from '../approvals/form';
import { formatStatus, relativeTime } from '../terminal/format';
import { lines, oneLine, styled, type Text } from '../terminal/text';
import type { LoggedEventFragment, PendingApprovalFragment, WaitFragment } from './runs.generated';
import { decisionCommands, describeWait, partLabel, signalHint } from './view';

/** Sets a model's words apart, so that they cannot pass for Forge's. */
const MARGIN = styled('dim', '  │ ');

const CALL_NEWS = ['started', 'failed', 'denied', 'unknown'];

/** Turns a run's events into lines for a person. It only ever appends, so a log file reads as a terminal does. */
export class Progress {
  /** The last model reply that was streamed. */
  reply = '';
  /** The call that `reply` belongs to. */
  private speaker = '';
  private midLine = false;
  private readonly openSteps = new Set<number | null>();
  private shownWaits = new Set<string>();

  constructor(private readonly write: (text: Text) => void) {}

  say(text: Text): void {
    this.write([this.midLine ? '\n' : '', text, '\n']);
    this.midLine = false;
  }

  show(event: LoggedEventFragment): void {
    const item = event.item === null ? '' : `item ${event.item + 1}: `;
    const message = oneLine(event.message ?? '');
    switch (event.type) {
      case 'step.status':
        return this.showStep(event, item);
      case 'part.status':
        return this.showInnerStep(event);
      case 'call.status':
        return this.showCall(event, item);
      case 'text':
        // The items of a fan-out all speak at once, which nobody could read.
        return event.item === null ? this.stream(event) : undefined;
      case 'step.retry':
        return this.say([
          styled('yellow', `  ${item}attempt ${event.attempt} is due ${relativeTime(event.retryAt ?? '')}: `),
          message,
        ]);
      case 'runtime':
        return this.say(styled('dim', `  ${item}${message}`));
      case 'notice':
        return this.say(styled('yellow', `  ${item}${message}`));
      case 'file':
        return this.say(`  ${item}saved the file ${oneLine(event.name ?? '')}`);
      case 'event':
        return this.say(`  the event ${oneLine(event.name ?? '')} arrived`);
      case 'approval.status':
        return event.status === 'pending'
          ? undefined
          : this.say(['  approval ', formatStatus(event.status ?? '')]);
    }
  }

  /** Says each thing that the run waits for once, for as long as it lasts. */
  showWaits(runId: string, waits: WaitFragment[], approvals: PendingApprovalFragment[]): void {
    const current = new Map<string, Text>();
    for (const wait of waits.filter(({ kind }) => kind !== 'approval' && kind !== 'retry')) {
      const hint = wait.event ? signalHint(runId, wait.event) : null;
      current.set(
        `${wait.message} ${wait.until}`,
        lines([styled('yellow', `  ${describeWait(wait)}`), hint]),
      );
    }
    for (const { id, summary, audience, deadline, form, formValues } of approvals) {
      const options = isJsonObject(form)
        ? neededOptions(form, isJsonObject(formValues) ? formValues : {})
        : [];
      const heading = `  Waiting for ${oneLine(audience)} to decide${deadline ? ` by ${deadline}` : ''}: `;
      current.set(id, [styled('yellow', heading), oneLine(summary), '\n', decisionCommands(id, options)]);
    }
    for (const [key, text] of current) if (!this.shownWaits.has(key)) this.say(text);
    this.shownWaits = new Set(current.keys());
  }

  private showStep({ visit, stepId, status }: LoggedEventFragment, item: string): void {
    const isOpen = status === 'queued' || status === 'running' || status === 'waiting';
    if (item) return isOpen ? undefined : this.say([`  ${item}`, formatStatus(status ?? '')]);
    if (!this.openSteps.has(visit)) this.say(styled('bold', `▸ ${stepId}`));
    this.openSteps.add(visit);
    if (isOpen) return;
    this.openSteps.delete(visit);
    this.say(['  ', formatStatus(status ?? '')]);
  }

  /** Branches and items run side by side, so each step has one line, when it ends. */
  private showInnerStep({ item, name, stepId, status }: LoggedEventFragment): void {
    if (status === 'running' || status === 'waiting') return;
    this.say([`  ${partLabel({ item, branch: name })}${stepId} `, formatStatus(status ?? '')]);
  }

  private showCall(event: LoggedEventFragment, item: string): void {
    const { kind, status } = event;
    const name = oneLine(event.name ?? '');
    if (kind === 'model' || kind === 'runtime') {
      if (callOf(event) !== this.speaker || status === 'succeeded' || status === 'started') return;
      this.reply = '';
      return this.say(styled('yellow', '  That reply was cut off, and does not count.'));
    }
    if (kind === 'part' || !CALL_NEWS.includes(status ?? '')) return;
    if (status === 'started')
      return this.say(styled('dim', `  ${item}${kind === 'run' ? 'running' : 'calling'} ${name}`));
    this.say([
      `  ${item}${name}: `,
      status === 'unknown' ? styled('yellow', 'outcome unknown') : formatStatus(status ?? ''),
    ]);
  }

  private stream(event: LoggedEventFragment): void {
    if (callOf(event) !== this.speaker) {
      if (this.midLine) this.write('\n');
      [this.speaker, this.reply, this.midLine] = [callOf(event), '', false];
    }
    const text = event.text ?? '';
    this.reply += text;
    this.write(
      (text.match(/[^\n]+\n?|\n/g) ?? []).map((piece) => {
        const margin = this.midLine ? '' : MARGIN;
        this.midLine = !piece.endsWith('\n');
        return [margin, piece];
      }),
    );
  }
}

function callOf({ visit, item, call }: LoggedEventFragment): string {
  return `${visit}/${item}/${call}`;
}
