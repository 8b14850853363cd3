export * from './catalogue';
export type { ForgeTool } from './tool';
