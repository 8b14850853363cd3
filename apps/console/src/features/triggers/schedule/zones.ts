import { slugOf } from '@forge/domain';

/** Browsers still list these zones by the names on the left. */
const RENAMED: Partial<Record<string, string>> = {
  'Africa/Asmera': 'Africa/Asmara',
  'America/Coral_Harbour': 'America/Atikokan',
  'America/Godthab': 'America/Nuuk',
  'Asia/Calcutta': 'Asia/Kolkata',
  'Asia/Katmandu': 'Asia/Kathmandu',
  'Asia/Rangoon': 'Asia/Yangon',
  'Asia/Saigon': 'Asia/Ho_Chi_Minh',
  'Atlantic/Faeroe': 'Atlantic/Faroe',
  'Europe/Kiev': 'Europe/Kyiv',
  'Pacific/Enderbury': 'Pacific/Kanton',
  'Pacific/Ponape': 'Pacific/Pohnpei',
  'Pacific/Truk': 'Pacific/Chuuk',
};

const plain = (text: string): string => slugOf(text, '-');

/** Each zone by its present name, with every spelling that finds it. */
const ZONES = [...new Set(['UTC', ...Intl.supportedValuesOf('timeZone')])].map((listed) => {
  const name = presentName(listed);
  const former = Object.keys(RENAMED).filter((each) => RENAMED[each] === name);
  const spellings = [name, ...former].flatMap((each) => [each, each.split('/').at(-1) ?? '']);
  return { name, spellings: spellings.map(plain) };
});

export function presentName(zone: string): string {
  return RENAMED[zone] ?? zone;
}

export function findZones(typed: string): string[] {
  const wanted = plain(typed);
  return ZONES.filter(({ spellings }) => spellings.some((each) => each.includes(wanted))).map(
    ({ name }) => name,
  );
}

/** The zone whose name or city was typed in full. Anything else is left for the server to judge. */
export function zoneNamed(typed: string): string {
  const wanted = plain(typed);
  return ZONES.find(({ spellings }) => spellings.includes(wanted))?.name ?? typed.trim();
}
