/**
 * Runs `work` one at a time, with a gap between. However many calls come meanwhile, it runs once more after them,
 * so the last change is never missed.
 */
export function coalesce(work: () => Promise<unknown>, gapMs: number): () => void {
  let busy = false;
  let wanted = false;
  async function drain(): Promise<void> {
    busy = true;
    while (wanted) {
      wanted = false;
      await Promise.allSettled([work()]);
      await new Promise((resolve) => setTimeout(resolve, gapMs));
    }
    busy = false;
  }
  return () => {
    wanted = true;
    if (!busy) void drain();
  };
}
