import type { JsonObject } from '../values/json';
import type { IssuePriority } from './issue';

/** An issue as it stood when it was assigned. */
export interface IssueBrief extends JsonObject {
  id: string;
  number: number;
  title: string;
  body: string;
  priority: IssuePriority;
  url: string;
  /** The latest, oldest first. */
  comments: { author: string; text: string }[];
}

/** The brief as a prompt. */
export function briefAsText({ number, title, body, priority, url, comments }: IssueBrief): string {
  return [
    'This issue is assigned to you. Your final reply is posted on it as the summary of your work.',
    `# Issue #${number}: ${title}`,
    `Priority: ${priority}\nAddress: ${url}`,
    body,
    ...comments.map(({ author, text }) => `## Comment by ${author}\n\n${text}`),
  ]
    .filter(Boolean)
    .join('\n\n');
}
