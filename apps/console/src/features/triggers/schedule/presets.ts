import { type Cron, parseCron } from '@forge/domain';

/** The shapes of cron expression that the visual scheduler has controls for. */
export type Preset =
  | { unit: 'minutes'; step: number }
  | { unit: 'hours'; step: number; minute: number }
  | { unit: 'days'; hour: number; minute: number }
  | { unit: 'weeks'; hour: number; minute: number; weekdays: number[] }
  | { unit: 'months'; hour: number; minute: number; day: number };

/** Other steps would leave a short gap at the top of the hour, or at midnight. */
export const MINUTE_STEPS = [1, 2, 3, 4, 5, 6, 10, 12, 15, 20, 30];
export const HOUR_STEPS = [1, 2, 3, 4, 6, 8, 12];

export const FIRST_PRESETS: Preset[] = [
  { unit: 'minutes', step: 15 },
  { unit: 'hours', step: 1, minute: 0 },
  { unit: 'days', hour: 9, minute: 0 },
  { unit: 'weeks', hour: 9, minute: 0, weekdays: [1] },
  { unit: 'months', hour: 9, minute: 0, day: 1 },
];

const stepped = (step: number): string => (step === 1 ? '*' : `*/${step}`);

export function cronOf(preset: Preset): string {
  switch (preset.unit) {
    case 'minutes':
      return `${stepped(preset.step)} * * * *`;
    case 'hours':
      return `${preset.minute} ${stepped(preset.step)} * * *`;
    case 'days':
      return `${preset.minute} ${preset.hour} * * *`;
    case 'weeks':
      return `${preset.minute} ${preset.hour} * * ${preset.weekdays.toSorted().join()}`;
    case 'months':
      return `${preset.minute} ${preset.hour} ${preset.day} * *`;
  }
}

/** Undefined for an expression that the controls could not write back as it is. */
export function presetOf(cron: string): Preset | undefined {
  const [minutes = '', hours = '', days = '', , weekdays = ''] = cron.split(' ');
  const [minute, hour, day] = [Number(minutes), Number(hours), Number(days)];
  const atTime = { hour, minute };
  const isTime = hour >= 0 && hour < 24 && minute >= 0 && minute < 60;
  const candidates: Preset[] = [
    ...MINUTE_STEPS.map((step): Preset => ({ unit: 'minutes', step })),
    ...(minute >= 0 && minute < 60 ? HOUR_STEPS : []).map((step): Preset => ({
      unit: 'hours',
      step,
      minute,
    })),
  ];
  if (isTime) candidates.push({ unit: 'days', ...atTime });
  if (isTime && day >= 1 && day <= 31) candidates.push({ unit: 'months', ...atTime, day });
  if (isTime && /^[0-6](,[0-6])*$/.test(weekdays))
    candidates.push({ unit: 'weeks', ...atTime, weekdays: weekdays.split(',').map(Number) });
  return candidates.find((preset) => cronOf(preset) === cron);
}

function parsed(cron: string): Partial<Cron> {
  try {
    return parseCron(cron);
  } catch {
    return {};
  }
}

/** `first`, with as much of the expression's time and days as it can hold. */
export function carriedOver(cron: string, first: Preset): Preset {
  const { minutes, hours, days, weekdays = [] } = parsed(cron);
  const only = (values: number[] = []): number | undefined => (values.length === 1 ? values[0] : undefined);
  const kept = {
    minute: only(minutes),
    hour: only(hours),
    day: only(days),
    weekdays: weekdays.length > 0 && weekdays.length < 7 ? weekdays : undefined,
  };
  const held = Object.entries(kept).filter(([field, value]) => field in first && value !== undefined);
  return { ...first, ...Object.fromEntries(held) };
}
