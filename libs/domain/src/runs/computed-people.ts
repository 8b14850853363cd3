import { z } from 'zod';
import { groupIn, spellPerson } from '../access/people';
import { isRole } from '../access/roles';
import { isGroupEntry } from '../definitions/people';
import type { ApprovalOptions } from '../definitions/steps';
import { LIMITS } from '../limits';
import type { Json } from '../values/json';
import type { Scope } from '../values/scope';
import { fillText, fillValue, hasPlaceholder, placeholdersOf, readOfPlaceholder } from '../values/template';
import { firstLine } from '../values/text';

// A run's data can come from a webhook's sender or from a model. So it names people one by one, and never a role, nor a
// group unless the definition has written `group:` before the placeholder. A config is trusted as a definition is, and
// names whatever that can.

/** Nobody could answer the question. */
export class NoApprovers extends Error {}

export type AskedPeople = Pick<ApprovalOptions, 'approvers' | 'escalateTo'>;

interface FilledPeople extends AskedPeople {
  /** Those that came from the data, each with its template. */
  computed: Map<string, string>;
}

export function computesPeople({ approvers = [], escalateTo = [] }: AskedPeople): boolean {
  return [...approvers, ...escalateTo].some(hasPlaceholder);
}

function refuse(template: string, value: Json, wanted: string): never {
  const given = value === '' || value === null ? 'nothing' : firstLine(JSON.stringify(value), 100);
  throw new NoApprovers(`The approver ${template} gave ${given}, and must give ${wanted}.`);
}

function fillEntry(template: string, scope: Scope): string[] {
  if (groupIn(template) !== undefined) {
    const entry = fillText(template, scope).trim();
    return isGroupEntry(entry) ? [entry] : refuse(template, groupIn(entry) ?? '', 'the name of a group');
  }
  const value = fillValue(template, scope);
  const values = Array.isArray(value) ? value : [value];
  if (values.length === 0 || values.length > LIMITS.computedApprovers)
    refuse(template, value, `1 to ${LIMITS.computedApprovers} email addresses`);
  const isConfig =
    scope.config && placeholdersOf(template).every((each) => readOfPlaceholder(each).name === 'config');
  return values.map((each) => {
    const entry = isConfig && typeof each === 'string' ? spellPerson(each) : '';
    if (isRole(entry) || isGroupEntry(entry)) return entry;
    const email = typeof each === 'string' ? each.trim().toLowerCase() : '';
    const isEmail = email.length <= 320 && z.regexes.email.test(email);
    return isEmail ? email : refuse(template, each, "a member's email address, or a list of them");
  });
}

export function fillPeople({ approvers, escalateTo }: AskedPeople, scope: Scope): FilledPeople {
  const computed = new Map<string, string>();
  const fill = (people: string[]): string[] =>
    people.flatMap((entry) => {
      if (!hasPlaceholder(entry)) return entry;
      const filled = fillEntry(entry, scope);
      for (const each of filled) computed.set(each, entry);
      return filled;
    });
  return { approvers: approvers && fill(approvers), escalateTo: escalateTo && fill(escalateTo), computed };
}

/** For a question that is asked where its step's data is not at hand. */
export function withAdminsForComputed(options: ApprovalOptions): ApprovalOptions {
  if (!computesPeople(options)) return options;
  const [approvers, escalateTo] = [options.approvers, options.escalateTo].map((people) =>
    people?.map((entry) => (hasPlaceholder(entry) ? 'admin' : entry)),
  );
  return { ...options, approvers, escalateTo };
}
