const KEY = 'forge.workspace';

// Each tab keeps its own workspace, and a new tab starts in the one that was used last. It is read once, so that
// a page that Back brings out of the browser's cache still acts in the workspace that it shows.
// A link from a notification names its own.
let current =
  new URLSearchParams(location.search).get('workspace') ??
  sessionStorage.getItem(KEY) ??
  localStorage.getItem(KEY);

function store(id: string): void {
  sessionStorage.setItem(KEY, id);
  localStorage.setItem(KEY, id);
}

export function workspaceHeaders(): Record<string, string> {
  return current ? { 'x-forge-workspace': current } : {};
}

export function rememberWorkspace(id: string): void {
  current = id;
  store(id);
}

/** Loads the page afresh, so that nothing cached or subscribed to outlives the change. */
export function enterWorkspace(id: string | undefined, path: string = '/'): void {
  if (id) store(id);
  location.assign(path);
}
