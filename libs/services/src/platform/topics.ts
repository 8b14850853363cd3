/** What readers listen to. A wake-up only says that there may be something new. */
export const topics = {
  /** The person has lost a workspace, a key or a session. */
  access: (userId: string): string => `access:${userId}`,
  run: (runId: string): string => `run:${runId}`,
  runEnd: (runId: string): string => `run-end:${runId}`,
  generation: (id: string): string => `generation:${id}`,
  runs: (workspaceId: string): string => `runs:${workspaceId}`,
  triggers: (workspaceId: string): string => `triggers:${workspaceId}`,
  notifications: (workspaceId: string): string => `notifications:${workspaceId}`,
  progress: (workspaceId: string): string => `progress:${workspaceId}`,
  collection: (id: string): string => `collection:${id}`,
  evaluations: (workspaceId: string): string => `evaluations:${workspaceId}`,
  replays: (workspaceId: string): string => `replays:${workspaceId}`,
  issues: (workspaceId: string): string => `issues:${workspaceId}`,
  approvals: (workspaceId: string): string => `approvals:${workspaceId}`,
};

/** A run's end comes once, after a burst of its other news, and its caller is waiting for it. */
export function isUrgent(topic: string): boolean {
  return topic.startsWith(topics.runEnd(''));
}
