import { createHash } from 'node:crypto';

export const PROCESS_FAULTS = [
  'killWorker',
  'killApi',
  'killTemporal',
  'killPostgres',
  'freezeWorker',
] as const;
export type ProcessFault = (typeof PROCESS_FAULTS)[number] | 'wipeTemporal' | QuietFault;

type QuietFault = 'stopWorker' | 'vanishWorker' | 'silencePostgres' | 'silenceTemporal';

const QUIET_ROUND = {
  killWorker: 'stopWorker',
  freezeWorker: 'vanishWorker',
  killPostgres: 'silencePostgres',
  killTemporal: 'wipeTemporal',
} as const;

/** What stands in for a kill or a freeze, in each round of five faults by turns. */
const STAND_INS: Partial<Record<ProcessFault, ProcessFault>>[] = [
  {},
  QUIET_ROUND,
  { killTemporal: 'silenceTemporal' },
  QUIET_ROUND,
];

export const MODEL_FAULTS = ['429', '500', 'cut', 'hang'] as const;
export type ModelFault = (typeof MODEL_FAULTS)[number];

/** What the receiver answers after it has acted. */
export const LATE_STATUSES = [500, 502, 503, 504];

/** Each kind of run, with the fewest model calls that it makes. */
const CALLS = {
  loop: 4,
  payment: 0,
  shipment: 1,
  refund: 3,
  team: 3,
  capped: 3,
  alert: 1,
  issue: 1,
  handoff: 0,
  charge: 0,
  wire: 0,
  invoice: 0,
  standing: 0,
  basket: 2,
  fork: 0,
  race: 0,
  booking: 0,
  doomed: 0,
  regret: 0,
  ledger: 0,
  letter: 0,
  inbound: 0,
  sync: 0,
  claim: 0,
};
const KINDS = Object.keys(CALLS) as (keyof typeof CALLS)[];
/** A simple run is a prompt and a payment, and meets no mishap of its own. */
export type Kind = (typeof KINDS)[number] | 'simple';

/** One run to ask for. Its ticket goes into every prompt and tool call, so the outside servers can name it. */
export interface Order {
  ticket: string;
  kind: Kind;
  /** How many of its kind came before it. Its mishap, and whether a subscriber follows it, go by this. */
  round: number;
  /** What the model does to this ticket's request of that number, from 0. */
  modelFault?: { kind: ModelFault; request: number };
  /** What the receiver answers to this ticket's first request, once it has carried that out. */
  lateStatus?: number;
}

/** Faults that overlap, and the runs that are asked for around them. */
export interface Wave {
  faults: ProcessFault[];
  /** A refresh that loses its worker costs 25 s, so the first round does not look for one. */
  catchesRefreshes: boolean;
  orders: Order[];
}

export interface Size {
  seed: number;
  runs: number;
  faults: number;
  /** The percentage of the runs that are simple. Default: 0. */
  simple?: number;
}

/** In turn by the order's round. */
export function inTurn<T>(choices: readonly T[], { round }: Order): T {
  return choices[round % choices.length]!;
}

/** From 0 up to 1. It goes by the label and not by the order of asking, which no seed could repeat. */
export type Dice = (label: string) => number;

export function diceOf(seed: number): Dice {
  return (label) => createHash('sha256').update(`${seed} ${label}`).digest().readUInt32BE() / 2 ** 32;
}

function shuffled<T>(items: readonly T[], dice: Dice, label: string): T[] {
  return items
    .map((item, index) => ({ item, place: dice(`${label} ${index}`) }))
    .sort((a, b) => a.place - b.place)
    .map(({ item }) => item);
}

/** Each kind that posts meets every status in turn. An invoice or a claim has no `retry`, so its 500 fails the run. */
function lateStatusOf(kind: Kind, round: number): number | undefined {
  if (kind === 'invoice' || (kind === 'claim' && round % 2 === 1)) return 500;
  const offset = ['charge', 'wire', 'handoff'].indexOf(kind);
  return offset < 0 ? undefined : LATE_STATUSES[(1 + round + offset) % LATE_STATUSES.length];
}

/** One of each kind. Only a loop's steps have a time-out, so only they meet a model that hangs. */
function roundOfOrders(dice: Dice, round: number): Order[] {
  const asking = KINDS.filter((kind) => CALLS[kind] > 0 && kind !== 'loop');
  const targets = [...shuffled(asking, dice, `targets ${round}`).slice(0, 3), 'loop'];
  return shuffled(KINDS, dice, `kinds ${round}`).map((kind) => {
    const ticket = `${kind}-${round}`;
    const lateStatus = lateStatusOf(kind, round);
    if (lateStatus) return { ticket, kind, round, lateStatus };
    const fault = MODEL_FAULTS[targets.indexOf(kind)];
    if (!fault || (fault === 'hang' && round % 3 > 0)) return { ticket, kind, round };
    return {
      ticket,
      kind,
      round,
      modelFault: { kind: fault, request: Math.floor(dice(ticket) * CALLS[kind]) },
    };
  });
}

/** Every five faults hold one of each kind, and strike in two groups. */
function groupsOfFaults(dice: Dice, count: number): ProcessFault[][] {
  const groups: ProcessFault[][] = [];
  for (let done = 0; done < count; done += PROCESS_FAULTS.length) {
    const standIns = STAND_INS[(done / PROCESS_FAULTS.length) % STAND_INS.length]!;
    const round = shuffled(PROCESS_FAULTS, dice, `faults ${done}`)
      .slice(0, count - done)
      .map((kind) => standIns[kind] ?? kind);
    const split = 1 + Math.floor(dice(`split ${done}`) * (PROCESS_FAULTS.length - 1));
    groups.push(round.slice(0, split), round.slice(split));
  }
  return groups.filter((group) => group.length > 0);
}

/** Drills with seeds that follow each other, whose runs and faults add up to the whole. */
export function partsOf({ seed, runs, faults, simple }: Size, count: number): Size[] {
  const share = (total: number, n: number) =>
    Math.floor((total * (n + 1)) / count) - Math.floor((total * n) / count);
  return Array.from({ length: count }, (_, n) => ({
    seed: seed + n,
    runs: share(runs, n),
    faults: share(faults, n),
    simple,
  }));
}

function planOrders(dice: Dice, { runs, simple = 0 }: Size): Order[] {
  const rounds = Array.from({ length: Math.ceil(runs / KINDS.length) }, (_, n) => roundOfOrders(dice, n));
  const others = rounds.flat();
  const simpleAmong = (count: number) => Math.floor((count * simple) / 100);
  return Array.from({ length: runs }, (_, index) => {
    const round = simpleAmong(index);
    return simpleAmong(index + 1) > round
      ? { ticket: `simple-${round}`, kind: 'simple', round }
      : others[index - round]!;
  });
}

export function planWaves(size: Size): Wave[] {
  const { seed, runs, faults } = size;
  const dice = diceOf(seed);
  const orders = planOrders(dice, size);
  const groups = groupsOfFaults(dice, faults);
  const edge = (index: number) => Math.ceil((index * runs) / groups.length);
  return groups.map((group, index) => ({
    faults: group,
    catchesRefreshes: index >= 2,
    orders: orders.slice(edge(index), edge(index + 1)),
  }));
}
