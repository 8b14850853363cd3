export * from './card';
export * from './proposals';
export * from './review';
export * from './send';
export { listCopilotChoices } from './settings';
