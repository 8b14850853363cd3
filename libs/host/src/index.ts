export { assetPath } from './assets';
export {
  readApiUrl,
  readOperatorKey,
  readSetupLink,
  resolveHome,
  writeApiUrl,
  writeOperatorKey,
  writeSetupLink,
} from './home/home';
export { HostError } from './host-error';
export { createLogger, type Logger } from './logger';
export { type Config, loadConfig, localUrl, type ProviderSettings } from './settings/config';
export { type Environment, readEnvironment } from './settings/environment';
export {
  loadSettings,
  resolveDatabaseUrl,
  type Settings,
  temporalConnectionOptions,
} from './settings/settings';
