import { NoAnswer } from '../network';

export class McpFailure extends NoAnswer {
  override readonly name = 'McpFailure';
}

/** The server turned a request away because it no longer knows the session, as after a restart. */
export class SessionExpired extends McpFailure {
  constructor() {
    super('The MCP server no longer knows this session', false);
  }
}

/** The server answered with a JSON-RPC error. */
export class ErrorAnswer extends Error {}
