import type { Stack } from '../support/stack';
import type { CheckName } from './checks';
import type { Client } from './client';
import { runnables } from './definitions';
import type { Outside } from './outside';
import type { Kind } from './plan';
import { define, type Traffic } from './traffic';

interface Scene {
  stack: Stack;
  client: Client;
  outside: Outside;
  traffic: Traffic;
  drain(): Promise<void>;
}

/** What each check says of the sabotage. */
export const NOTICED: Partial<Record<CheckName, RegExp>> = {
  ended: /^loop-sabotaged .* is "failed"/,
  steps: /^alert-sabotaged triage\/1 asked the model \d+ times, and recorded 0/,
  chains: /^basket-sabotaged\/surcharge\/0 happened/,
  repeats: /^payment-sabotaged\/pay\/1 happened 2 times/,
  approvals: /^shipment-sabotaged\/ship\/1 happened without its approval/,
  decisions: /its approval is now expired/,
  races: /^race-sabotaged went on with 2 winners/,
  undos: /^doomed-sabotaged\/reserve\/1 was never undone/,
  finally: /^doomed-sabotaged never did its finally/,
  rows: /^ledger-sabotaged\/enter\/1 has 2 rows/,
  mail: /^letter-sabotaged\/remind\/1 was sent under 2 Message-IDs/,
  mailbox: /^inbound-sabotaged has 2 runs/,
  tokens: /was used twice/,
  slots: /^tick at .* has 0 records/,
  caps: /^capped-sabotaged was billed/,
  sequences: /differ from/,
};

type Edit = (key: string, value: any) => unknown;

const without =
  (...keys: string[]): Edit =>
  (key, value) =>
    keys.includes(key) ? undefined : value;

/** Forge is given other definitions than the checker believes, and so really does what it must not. */
const EDITS: Partial<Record<Kind, Edit>> = {
  basket: without('if'),
  shipment: without('approval'),
  race: without('first', 'approval'),
  doomed: without('undo', 'finally'),
  capped: without('limits'),
  ledger: (key, value) => (key === 'query' ? value.replace(/VALUES \(.*\)/, '$&, ($1, $2, $3, $4)') : value),
  letter: (_key, value) => (value?.mail ? { ...value, approval: undefined, each: [0, 1] } : value),
};

const RUN_OF = `(SELECT id FROM runs WHERE input::text = to_json($1::text)::text)`;

/** As if Forge had not stored a rotated token. */
async function reuseRefreshToken({ stack, client }: Scene): Promise<void> {
  const refresh = () => client.gql('mutation { testCredential(name: "crm") { error } }');
  const [{ sealed }] = await stack.sql('SELECT sealed FROM credential_grants');
  await refresh();
  await stack.sql('UPDATE credential_grants SET sealed = $1', [sealed]);
  await refresh();
}

/** Nothing here touches the evidence: it changes Forge's definitions and its database, and the checker must find that from outside. */
export async function sabotage(scene: Scene): Promise<void> {
  const { stack, client, outside, traffic } = scene;
  const edited = runnables(outside.addresses.receiver).flatMap((runnable) => {
    const edit = EDITS[runnable.name as Kind];
    return edit ? [JSON.parse(JSON.stringify(runnable, edit))] : [];
  });
  await define(client, edited);

  // Forge forgets that the payment has left, and so pays again.
  outside.onEffect.set('payment-sabotaged/pay/1', () =>
    stack.sql(`UPDATE run_calls SET status = 'ready', sends = 0 WHERE run_id = ${RUN_OF}`, [
      'payment-sabotaged',
    ]),
  );
  const kinds = ['inbound', 'payment', 'loop', 'alert', ...Object.keys(EDITS)] as Kind[];
  // A round in which the run has a subscriber, and in which its mail is only put off.
  const round = 8;
  await traffic.offer(kinds.map((kind) => ({ ticket: `${kind}-sabotaged`, kind, round })));
  await Promise.all([reuseRefreshToken(scene), scene.drain()]);

  await stack.sql(`UPDATE runs SET status = 'failed' WHERE id = ${RUN_OF}`, ['loop-sabotaged']);
  await stack.sql(`DELETE FROM run_events WHERE run_id = ${RUN_OF} AND event::jsonb ->> 'kind' = 'model'`, [
    'alert-sabotaged',
  ]);
  await stack.sql(`
    UPDATE approvals SET status = 'expired' WHERE status = 'approved';
    DELETE FROM schedule_firings WHERE due_at = (SELECT min(due_at) FROM schedule_firings WHERE run_id IN (
      SELECT id FROM runs WHERE input::text LIKE '"tick-%'));
    DELETE FROM mailbox_keys;
    UPDATE mailboxes SET last_uid = last_uid - 1, first_new_uid = 0`);
  await scene.drain();
}
