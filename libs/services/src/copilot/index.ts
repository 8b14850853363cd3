export * from './card';
export * from './proposals';
export * from './review';
export * from './send';
export { type CopilotChoices, listCopilotChoices } from './settings';
