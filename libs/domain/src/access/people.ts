import { hasRole, isRole, lowerRole, type Role } from './roles';

// A definition names people by email address, by role, or as `group:NAME`.

const GROUP = 'group:';

export function asGroup(name: string): string {
  return GROUP + name;
}

/** The group that an entry names, if it names one. */
export function groupIn(entry: string): string | undefined {
  return entry.startsWith(GROUP) ? entry.slice(GROUP.length) : undefined;
}

/** As it is stored. Only a group's name keeps its capitals. */
export function spellPerson(typed: string): string {
  const text = typed.trim();
  const group = /^group:\s*(.*)$/is.exec(text)?.[1];
  return group === undefined ? text.toLowerCase().replace(/^role:\s*/, '') : asGroup(group);
}

interface NamedPeople {
  /** With any service accounts, as `account:NAME`. */
  emails: string[];
  groups: string[];
  /** The lowest that is named. It includes those above it. */
  role: Role | null;
}

export function splitPeople(people: string[]): NamedPeople {
  const roles = people.filter(isRole);
  const emails = people.filter((entry) => !isRole(entry) && groupIn(entry) === undefined);
  return {
    emails: [...new Set(emails.map((email) => email.toLowerCase()))],
    groups: [...new Set(people.flatMap((entry) => groupIn(entry) ?? []))],
    role: roles.length > 0 ? roles.reduce(lowerRole) : null,
  };
}

/** Someone as they stand in a workspace now. */
interface Belonging {
  email: string | null;
  role: Role;
  groups: string[];
}

export function isNamed(people: string[], person: Belonging): boolean {
  const { emails, groups, role } = splitPeople(people);
  return (
    (person.email !== null && emails.includes(person.email)) ||
    groups.some((group) => person.groups.includes(group)) ||
    (role !== null && hasRole(person.role, role))
  );
}
