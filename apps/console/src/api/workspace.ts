const KEY = 'forge.workspace';

/** Each tab keeps its own workspace. A new tab starts in the one that was used last. */
export function workspaceHeaders(): Record<string, string> {
  const id = sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY);
  return id ? { 'x-forge-workspace': id } : {};
}

export function rememberWorkspace(id: string): void {
  sessionStorage.setItem(KEY, id);
  localStorage.setItem(KEY, id);
}

/** Loads the page afresh, so that nothing cached or subscribed to outlives the change. */
export function enterWorkspace(id: string | undefined, path: string = '/'): void {
  if (id) rememberWorkspace(id);
  location.assign(path);
}
