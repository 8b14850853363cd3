/** No answer came from an MCP server. */
export class McpFailure extends Error {
  override readonly name = 'McpFailure';

  /** @param sent False only when the tool certainly did not run, so that calling again is safe. */
  constructor(
    message: string,
    readonly sent: boolean,
  ) {
    super(message);
  }
}

/** The server turned a request away because it no longer knows the session, as after a restart. */
export class SessionExpired extends McpFailure {
  constructor() {
    super('The MCP server no longer knows this session', false);
  }
}

/** The server answered with a JSON-RPC error. */
export class ErrorAnswer extends Error {}
