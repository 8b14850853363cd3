import { startTestServices } from './services';

declare global {
  var stopTestServices: (() => Promise<void>) | undefined;
}

export default async function globalSetup(): Promise<void> {
  globalThis.stopTestServices = await startTestServices({ throwaway: true });
}
