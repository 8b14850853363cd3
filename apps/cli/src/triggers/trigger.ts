import type { TriggerKind } from '@forge/domain';
import type { Command } from 'commander';
import { send } from '../api/client';
import { collect } from '../api/paging';
import { limitOption } from '../input/options';
import { printResult } from '../output';
import { relativeTime } from '../terminal/format';
import { printListing } from '../terminal/listing';
import {
  PauseTriggerDocument,
  RenameTriggerDocument,
  ResumeTriggerDocument,
  type TriggerFragment,
  TriggersDocument,
} from './triggers.generated';

function stateOf({ pauseReason, nextRuns: [next] }: TriggerFragment): string {
  if (pauseReason !== null) return `paused: ${pauseReason}`;
  return next ? `next ${relativeTime(next)}` : 'active';
}

function printTrigger(command: Command, trigger: TriggerFragment): void {
  const { name, owner, pausedAt } = trigger;
  printResult(
    command,
    trigger,
    pausedAt ? `${name} is paused.` : `${name} runs as ${owner.name}; ${stateOf(trigger)}.`,
  );
}

/** The commands that schedules and webhooks share. */
export function addTriggerCommands(parent: Command, kind: TriggerKind): void {
  parent
    .command('list')
    .description(`list the ${kind}s`)
    .option('--of <name>', 'only those of this agent or workflow')
    .addOption(limitOption())
    .action(async ({ of: target, limit }: { of?: string; limit?: number }, command: Command) => {
      const listing = await collect(
        async (page) => (await send(TriggersDocument, { ...page, kind, target })).triggers,
        {
          limit,
        },
      );
      printListing(command, listing, `There are no ${kind}s.`, {
        NAME: (trigger) => trigger.name,
        RUNS: (trigger) => trigger.target.name,
        AS: (trigger) => trigger.owner.name,
        [kind === 'schedule' ? 'WHEN' : 'SIGNATURE']: (trigger: TriggerFragment) =>
          trigger.words ?? trigger.signingScheme ?? 'none',
        STATE: stateOf,
      });
    });
  for (const [verb, mutation, description] of [
    ['pause', PauseTriggerDocument, 'start no more runs'],
    ['resume', ResumeTriggerDocument, 'start runs again, as you'],
  ] as const) {
    parent
      .command(verb)
      .description(description)
      .argument('<name>')
      .action(async (name: string, _options: unknown, command: Command) => {
        printTrigger(command, (await send(mutation, { kind, name })).trigger);
      });
  }
  parent
    .command('rename')
    .description('give it another name, and keep all else')
    .arguments('<name> <to>')
    .action(async (name: string, to: string, _options: unknown, command: Command) => {
      printTrigger(command, (await send(RenameTriggerDocument, { kind, name, to })).trigger);
    });
}
