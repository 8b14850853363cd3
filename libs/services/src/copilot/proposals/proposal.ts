import {
  type Definition,
  type JsonObject,
  KIND_RULES,
  type Outcome,
  type Review,
  type ReviewNote,
} from '@forge/domain';
import type { z } from 'zod';
import type { StoredDefinition } from '../../definitions/entities';
import type { Context } from '../../platform/platform';

/** One thing that Forge wants to do, worked out against what is saved at this moment. */
export interface Proposal {
  review: Review;
  /** Differs once anything that the review rests on has changed. */
  basis: string;
  /** What it changes. The model is told of any of them that has changed since it read it. */
  subjects?: StoredDefinition[];
  /** The person is shown why allowing it would do nothing. */
  refusal?: string;
  /** A JSON Schema of what the person must fill in, with values that would do. */
  form?: { schema: JsonObject; sample: JsonObject };
  /** The same use cases as the console's. It is also rehearsed, so it leaves all effects to the transaction. */
  carryOut(ctx: Context, values: JsonObject): Promise<Outcome>;
}

/** A tool of Forge's that does nothing until the person allows it. */
export interface ProposingTool<Args = unknown> {
  description: string;
  args: z.ZodType<Args>;
  /** It changes nothing. A ForgeError goes back to the model. */
  propose(ctx: Context, args: Args): Promise<Proposal>;
}

export function defineProposal<Args>(tool: ProposingTool<Args>): ProposingTool {
  return tool;
}

export function basisOf(row: StoredDefinition | undefined): string {
  return row ? `${row.id}@${row.latestVersion}` : 'none';
}

/** Also differs once its draft has changed. */
export function draftBasisOf(row: StoredDefinition | undefined): string {
  return `${basisOf(row)}/${row?.draftVersion ?? ''}`;
}

export function noteIf(condition: unknown, tone: ReviewNote['tone'], text: string): ReviewNote[] {
  return condition ? [{ tone, text }] : [];
}

/** For a definition that is about to get a new version. */
export function trustNote(row: StoredDefinition | undefined): ReviewNote[] {
  if (!row?.trustedVersion || !KIND_RULES[row.kind].trustable) return [];
  const text = `The new version of ${row.name} is untrusted. Runs keep to version ${row.trustedVersion} until an admin trusts it.`;
  return [{ tone: 'attention', text }];
}

export function factsOf(facts: Record<string, string | false | undefined>): Review['facts'] {
  return Object.entries(facts).flatMap(([label, value]) => (value ? { label, value } : []));
}

/** `state` is whatever else the review rests on, besides the saved version. */
export type Reviewed = Partial<Review> & Pick<Proposal, 'refusal'> & { state?: string };

/** What a kind adds to its review. `before` is null for something new. */
export type Reviewer<D extends Definition> = (
  ctx: Context,
  change: { before: D | null; after: D; row: StoredDefinition | undefined },
) => Promise<Reviewed> | Reviewed;
