/** Lowest first: each role can do all that the ones before it can. */
export const ROLES = ['viewer', 'member', 'builder', 'admin', 'owner'] as const;
export type Role = (typeof ROLES)[number];

export function isRole(text: string): text is Role {
  return (ROLES as readonly string[]).includes(text);
}

export function hasRole(held: Role, needed: Role): boolean {
  return ROLES.indexOf(held) >= ROLES.indexOf(needed);
}

export function lowerRole(a: Role, b: Role): Role {
  return hasRole(a, b) ? b : a;
}

/** Whether `held` may give someone the role, or change a person who has it. Only owners manage admins. */
export function canManageRole(held: Role, role: Role): boolean {
  return hasRole(held, hasRole(role, 'admin') ? 'owner' : 'admin');
}
