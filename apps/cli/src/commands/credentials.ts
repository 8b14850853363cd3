import { pathOfDefinition } from '@forge/domain';
import type { Command } from 'commander';
import { send } from '../api/client';
import { collect } from '../api/paging';
import { CliError, EXIT } from '../failure';
import { printResult } from '../output';
import { printListing } from '../terminal/listing';
import {
  CredentialListDocument,
  CredentialPlaceDocument,
  ForgetTokensDocument,
  TryCredentialDocument,
} from './credentials.generated';

const STATUSES = {
  automatic: 'needs no sign-in',
  connected: 'connected',
  notConnected: 'not connected',
  lapsed: 'must be reconnected',
};

async function list(_options: unknown, command: Command): Promise<void> {
  const found = await collect(async (page) => (await send(CredentialListDocument, page)).definitions);
  const items = found.items.flatMap(({ name, credential }) => (credential ? { name, ...credential } : []));
  printListing(command, { ...found, items }, 'There are none yet. Add one with `forge apply`.', {
    NAME: ({ name }) => name,
    STATUS: ({ status }) => STATUSES[status],
    WAITING: ({ waitingRuns }) => String(waitingRuns || ''),
    HOSTS: ({ hosts }) => hosts.join(', '),
  });
}

async function test(name: string, _options: unknown, command: Command): Promise<void> {
  const { found, error } = (await send(TryCredentialDocument, { name })).test;
  printResult(command, { found, error }, error ?? found ?? '');
  if (error) process.exitCode = EXIT.refused;
}

async function connect(name: string, _options: unknown, command: Command): Promise<void> {
  const { oauthRedirectUri, definition } = await send(CredentialPlaceDocument, { name });
  if (definition.credential?.status === 'automatic')
    throw new CliError(
      'BAD_INPUT',
      `${name} gets its tokens by itself. Try it with \`forge credentials test ${name}\`.`,
    );
  const url = new URL(pathOfDefinition({ kind: 'credential', name }), oauthRedirectUri).href;
  printResult(
    command,
    { url, redirectUri: oauthRedirectUri },
    `Open ${url} as an admin, and press Connect.\nThe redirect address to register at the provider is ${oauthRedirectUri}`,
  );
}

async function disconnect(name: string, _options: unknown, command: Command): Promise<void> {
  await send(ForgetTokensDocument, { name });
  printResult(
    command,
    { name },
    `Forge has forgotten the tokens of ${name}. Runs that use it wait until it is connected again.`,
  );
}

export function credentialsCommand(program: Command): void {
  const credentials = program
    .command('credentials')
    .summary('test and connect OAuth credentials')
    .description('`forge apply` adds them.');
  credentials
    .command('list')
    .description('list them, whether each is connected, and how many runs wait for it')
    .action(list);
  credentials
    .command('test')
    .description('get a new token; exit 1 if it cannot')
    .argument('<name>')
    .action(test);
  credentials
    .command('connect')
    .description('print the page on which an admin signs in')
    .argument('<name>')
    .action(connect);
  credentials.command('disconnect').description('forget its tokens').argument('<name>').action(disconnect);
}
