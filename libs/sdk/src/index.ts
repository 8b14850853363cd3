// The plumbing that the command line shares. What the package exports is in `public.ts`.
export { ForgeClientError } from './error';
export { pauses, readLog } from './polling';
export { download, type Operation, request, upload } from './requests';
export { retrying, type RetryOptions } from './retrying';
export { baseUrlOf, isKey, type Target } from './target';
