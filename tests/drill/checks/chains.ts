import type { Kind } from '../plan';
import { kindOf, placeOf } from '../refs';
import type { Facts } from './facts';
import { examine, type Finding, together } from './finding';

const CLEANUP = ['release/1?', 'repay/1?', 'unbook/1?', 'close/1?'];

/**
 * All the side effects of each kind of run. Those in one chain come in that order. A run that succeeds has done them
 * all, except perhaps those with a `?`.
 */
const CHAINS: Record<Kind | 'tick' | 'tock', string[]> = {
  loop: [],
  payment: ['pay/1 pay/2'],
  shipment: ['ship/1'],
  refund: ['refund/1?'],
  team: ['pay/1'],
  capped: [],
  simple: ['pay/1'],
  alert: ['pay/1'],
  issue: ['pay/1'],
  handoff: ['handoff/1'],
  charge: ['charge/1'],
  wire: ['wire/1'],
  invoice: ['pay/1 bill/1'],
  standing: ['pay/1 pay/2 pay/3 pay/4 pay/5'],
  basket: ['pay/0 total/1', 'pay/1 total/1'],
  fork: ['pay/1 bill/1 total/1', 'enter/1 total/1'],
  race: ['pay/1? bill/1? quick/1?', 'ship/1? careful/1?'],
  booking: ['reserve/1 pay/1 book/1 ship/1', ...CLEANUP],
  doomed: ['reserve/1 pay/1 book/1', 'reserve/1 bill/1', ...CLEANUP],
  regret: ['reserve/1 pay/1 book/1', ...CLEANUP],
  ledger: ['enter/1 settle/1'],
  letter: ['remind/1'],
  inbound: ['answer/1'],
  sync: ['sync/1'],
  claim: ['pay/1 file/1'],
  tick: ['pay/1'],
  tock: ['pay/1'],
};

function chainsOf(ticket: string) {
  return (CHAINS[kindOf(ticket)] ?? []).map((chain) =>
    chain.split(' ').map((link) => ({ place: link.replace('?', ''), isDue: !link.endsWith('?') })),
  );
}

export function effectsComplete({ topRuns, sends, first }: Facts): Finding {
  const complete = examine(topRuns, function* ({ ticket, status }) {
    for (const chain of chainsOf(ticket))
      for (const [index, { place, isDue }] of chain.entries()) {
        const [effect, before] = [first(ticket, place), chain[index - 1]?.place];
        if (!effect && isDue && status === 'succeeded') yield `${ticket} succeeded without ${place}`;
        if (effect && before && (first(ticket, before)?.at ?? Infinity) > effect.at)
          yield `${effect.ref} did not wait for ${before}`;
      }
  });
  const nothingElse = examine(sends.keys(), function* (ref) {
    if (
      !chainsOf(ref)
        .flat()
        .some(({ place }) => place === placeOf(ref))
    )
      yield `${ref} happened, and no step should send it`;
  });
  return together(complete, nothingElse);
}

/** What each branch of a race sends. The step after the race posts the winner's name. */
const BRANCHES = { quick: ['pay/1', 'bill/1'], careful: ['ship/1'] };

export function racesWonOnce({ topRuns, first, decisionsOfRef }: Facts): Finding {
  const races = topRuns.filter(({ name, status }) => name === 'race' && status === 'succeeded');
  return examine(races, function* ({ ticket, parts }) {
    const winners = Object.keys(BRANCHES).flatMap((name) => first(ticket, `${name}/1`) ?? []);
    if (winners.length !== 1) return yield `${ticket} went on with ${winners.length} winners`;
    const ends = parts.map(({ status }) => status);
    if (!/^(cancelled|rejected) succeeded$/.test(ends.sort().join(' ')))
      yield `${ticket} has branches that are ${ends.join(' and ')}`;

    const { at } = winners[0]!;
    // One call of the loser may have been on its way.
    const late = Object.values(BRANCHES)
      .flat()
      .filter((place) => (first(ticket, place)?.at ?? 0) > at);
    if (late.length > 1) yield `${ticket} sent ${late.join(' and ')} after it was won`;
    const answers = Object.values(BRANCHES)
      .flat()
      .flatMap((place) => decisionsOfRef.of(`${ticket}/${place}`));
    if (answers.some((answer) => answer.confirmed && answer.at > at))
      yield `${ticket} took an answer after it was won`;
  });
}
