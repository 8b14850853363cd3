import { createHash } from 'node:crypto';

export const PROCESS_FAULTS = [
  'killWorker',
  'killApi',
  'killTemporal',
  'killPostgres',
  'freezeWorker',
] as const;
export type ProcessFault = (typeof PROCESS_FAULTS)[number] | 'wipeTemporal' | QuietFault;

type QuietFault = 'stopWorker' | 'vanishWorker' | 'silencePostgres';

/** These stand in for the others in every second round of faults. */
const QUIET_FAULTS: Partial<Record<ProcessFault, QuietFault>> = {
  killWorker: 'stopWorker',
  freezeWorker: 'vanishWorker',
  killPostgres: 'silencePostgres',
};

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
};
export type Kind = keyof typeof CALLS;
export const KINDS = Object.keys(CALLS) as Kind[];

/** One run to ask for. Its ticket goes into every prompt and tool call, so the outside servers can name it. */
export interface Order {
  ticket: string;
  kind: Kind;
  /** What the model does to this ticket's request of that number, from 0. */
  modelFault?: { kind: ModelFault; request: number };
  /** What the receiver answers to this ticket's first request, once it has carried that out. */
  lateStatus?: number;
}

/** Faults that overlap, and the runs that are asked for around them. */
export interface Wave {
  faults: ProcessFault[];
  orders: Order[];
}

export interface Size {
  seed: number;
  runs: number;
  faults: number;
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

/** Each kind that posts meets every status in turn. An invoice has no `retry`, so its 500 fails the run. */
function lateStatusOf(kind: Kind, round: number): number | undefined {
  if (kind === 'invoice') return 500;
  const offset = ['charge', 'wire', 'handoff'].indexOf(kind);
  return offset < 0 ? undefined : LATE_STATUSES[(round + offset) % LATE_STATUSES.length];
}

/** One of each kind. Only a loop's steps have a time-out, so only they meet a model that hangs. */
function roundOfOrders(dice: Dice, round: number): Order[] {
  const asking = KINDS.filter((kind) => CALLS[kind] > 0 && kind !== 'loop');
  const targets = [...shuffled(asking, dice, `targets ${round}`).slice(0, 3), 'loop'];
  return shuffled(KINDS, dice, `kinds ${round}`).map((kind) => {
    const ticket = `${kind}-${round}`;
    const lateStatus = lateStatusOf(kind, round);
    if (lateStatus) return { ticket, kind, lateStatus };
    const fault = MODEL_FAULTS[targets.indexOf(kind)];
    if (!fault || (fault === 'hang' && round % 3 > 0)) return { ticket, kind };
    return { ticket, kind, modelFault: { kind: fault, request: Math.floor(dice(ticket) * CALLS[kind]) } };
  });
}

/** Every five faults hold one of each kind, and strike in two groups. Every second time, Temporal's data goes with it. */
function groupsOfFaults(dice: Dice, count: number): ProcessFault[][] {
  const groups: ProcessFault[][] = [];
  for (let done = 0; done < count; done += PROCESS_FAULTS.length) {
    const wipes = (done / PROCESS_FAULTS.length) % 2 === 1;
    const round = shuffled(PROCESS_FAULTS, dice, `faults ${done}`)
      .slice(0, count - done)
      .map((kind) => (wipes && kind === 'killTemporal' ? 'wipeTemporal' : kind));
    const split = 1 + Math.floor(dice(`split ${done}`) * (PROCESS_FAULTS.length - 1));
    groups.push(round.slice(0, split), round.slice(split));
  }
  return groups.filter((group) => group.length > 0);
}

export function planWaves({ seed, runs, faults }: Size): Wave[] {
  const dice = diceOf(seed);
  const rounds = Array.from({ length: Math.ceil(runs / KINDS.length) }, (_, n) => roundOfOrders(dice, n));
  const orders = rounds.flat();
  const groups = groupsOfFaults(dice, faults);
  const edge = (index: number) => Math.ceil((index * runs) / groups.length);
  return groups.map((group, index) => ({
    // A round is two groups.
    faults: index % 4 < 2 ? group : group.map((kind) => QUIET_FAULTS[kind] ?? kind),
    orders: orders.slice(edge(index), edge(index + 1)),
  }));
}
