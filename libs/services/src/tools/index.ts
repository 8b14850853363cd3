export * from './catalogue';
export type { ForgeTool, ToolAudience } from './tool';
