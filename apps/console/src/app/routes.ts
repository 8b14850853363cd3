import { createRootRoute, createRoute, redirect } from '@tanstack/react-router';
import { loadViewer } from './session';
import { Shell } from './shell';

/** The parent of pages that need no session. */
export const rootRoute = createRootRoute();

/** The parent of pages inside the shell. */
export const appRoute = createRoute({
  getParentRoute: () => rootRoute,
  id: 'app',
  component: Shell,
  async beforeLoad({ location }): Promise<void> {
    if (await loadViewer()) return;
    const next = location.href === '/' ? undefined : location.href;
    redirect({ to: '/sign-in', search: { next }, replace: true, throw: true });
  },
});

/** A route's `validateSearch`, for parameters that are all optional text. */
export function searchParams<Name extends string>(
  ...names: Name[]
): (search: Record<string, unknown>) => { [Key in Name]?: string } {
  return (search) =>
    Object.fromEntries(names.map((name) => [name, search[name] || undefined])) as { [Key in Name]?: string };
}
