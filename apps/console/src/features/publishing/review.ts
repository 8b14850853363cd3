import type { PublishReviewQuery, VersionInput } from './publishing.generated';

export type Review = PublishReviewQuery['publishReview'];
export type ReviewItem = Review['items'][number];

export function versionsOf({ items }: Review): VersionInput[] {
  return items
    .filter(({ included }) => included)
    .map(({ definition: { kind, name }, version: { version } }) => ({ kind, name, version }));
}
