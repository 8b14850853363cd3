import { type Json, parseJsonText } from '@forge/domain';
import type { Command } from 'commander';
import { send } from '../../api/client';
import { badUsage } from '../../failure';
import { examples } from '../../input/options';
import { printResult } from '../../output';
import { SignalRunDocument } from '../../runs/runs.generated';

interface Options {
  data?: string;
  idempotencyKey?: string;
}

function dataOf({ data }: Options): Json | undefined {
  if (data === undefined) return undefined;
  const value = parseJsonText(data);
  if (value === undefined)
    throw badUsage(`--data takes JSON. Write text in double quotes: --data '"signed"'`);
  return value;
}

export function signalCommand(runs: Command): void {
  runs
    .command('signal')
    .description('send an event that a run waits for, or will')
    .argument('<id>', "the run's id")
    .argument('<event>', "the event's name")
    .option('--data <json>', "the event's body, which becomes the output of the wait")
    .option('--idempotency-key <key>', 'a repeat with the same key is ignored')
    .addHelpText('after', examples(`forge runs signal ID checked --data '{"approved": true}'`))
    .action(async (id: string, event: string, options: Options, command: Command) => {
      const { idempotencyKey } = options;
      const { signalRun: receipt } = await send(SignalRunDocument, {
        id,
        event,
        data: dataOf(options),
        idempotencyKey,
      });
      printResult(
        command,
        receipt,
        receipt.duplicate
          ? `Run ${receipt.runId} had this event already. To send it again, pass a new --idempotency-key.`
          : `Sent ${event} to run ${receipt.runId}.`,
      );
    });
}
