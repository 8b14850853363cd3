import type { TriggerKind } from '@forge/domain';
import type { Command } from 'commander';
import { send } from '../api/client';
import { operation } from '../api/operation';
import { collect, type Page, PAGE_INFO, type PageArgs } from '../api/paging';
import { limitOption } from '../input/options';
import { printResult } from '../output';
import { relativeTime } from '../terminal/format';
import { printListing } from '../terminal/listing';

export interface Trigger {
  name: string;
  target: { name: string };
  owner: { name: string };
  pausedAt: string | null;
  pauseReason: string | null;
  words: string | null;
  nextRuns: string[];
  signingScheme: string | null;
}

interface Named {
  kind: TriggerKind;
  name: string;
}

export const TRIGGER =
  'name target { name } owner { name } pausedAt pauseReason words nextRuns(count: 1) signingScheme';

const NAMED = '$kind: TriggerKind!, $name: String!';

const LIST = operation<{ triggers: Page<Trigger> }, PageArgs & { kind: TriggerKind; target?: string }>(`
  query ($kind: TriggerKind, $target: String, $first: Int, $after: String) {
    triggers(kind: $kind, target: $target, first: $first, after: $after) { nodes { ${TRIGGER} } ${PAGE_INFO} } }`);

const PAUSE = operation<{ trigger: Trigger }, Named>(
  `mutation (${NAMED}) { trigger: pauseTrigger(kind: $kind, name: $name) { ${TRIGGER} } }`,
);

const RESUME = operation<{ trigger: Trigger }, Named>(
  `mutation (${NAMED}) { trigger: resumeTrigger(kind: $kind, name: $name) { ${TRIGGER} } }`,
);

const RENAME = operation<{ trigger: Trigger }, Named & { to: string }>(`
  mutation (${NAMED}, $to: String!) { trigger: renameTrigger(kind: $kind, name: $name, to: $to) { ${TRIGGER} } }`);

function stateOf({ pauseReason, nextRuns: [next] }: Trigger): string {
  if (pauseReason !== null) return `paused: ${pauseReason}`;
  return next ? `next ${relativeTime(next)}` : 'active';
}

function printTrigger(command: Command, trigger: Trigger): void {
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
      const listing = await collect(async (page) => (await send(LIST, { ...page, kind, target })).triggers, {
        limit,
      });
      printListing(command, listing, `There are no ${kind}s.`, {
        NAME: (trigger) => trigger.name,
        RUNS: (trigger) => trigger.target.name,
        AS: (trigger) => trigger.owner.name,
        [kind === 'schedule' ? 'WHEN' : 'SIGNATURE']: (trigger: Trigger) =>
          trigger.words ?? trigger.signingScheme ?? 'none',
        STATE: stateOf,
      });
    });
  for (const [verb, mutation, description] of [
    ['pause', PAUSE, 'start no more runs'],
    ['resume', RESUME, 'start runs again, as you'],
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
      printTrigger(command, (await send(RENAME, { kind, name, to })).trigger);
    });
}
