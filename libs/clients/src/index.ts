export { McpFailure } from './mcp/failure';
export { McpPool } from './mcp/pool';
export type { McpCall, McpResult, McpTarget, McpTool } from './mcp/types';
export { ModelError } from './models/errors';
export { fitMessages } from './models/fit';
export { type ChatRequest, streamChat } from './models/stream-chat';
export { inputTokenBound } from './models/tokens';
export type { ChatMessage, Completion, Endpoint, ModelSpec, ToolRequest, ToolSpec } from './models/types';
export { wireNames } from './models/wire-names';
