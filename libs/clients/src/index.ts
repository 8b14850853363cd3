export { McpFailure } from './mcp/failure';
export { McpPool } from './mcp/pool';
export type { McpCall, McpResult, McpTarget, McpTool } from './mcp/types';
export { ModelError, type ModelFault } from './models/errors';
export { fitMessages, type FitRequest, longestReply } from './models/fit';
export { listModels } from './models/list-models';
export { assistantMessageOf } from './models/messages';
export { type ChatRequest, streamChat } from './models/stream-chat';
export { inputTokenBound } from './models/tokens';
export type {
  ChatMessage,
  Completion,
  Endpoint,
  Media,
  ModelSpec,
  ToolRequest,
  ToolSpec,
} from './models/types';
export { wireArguments } from './models/wire-arguments';
export { wireNames } from './models/wire-names';
export { setProxies } from './http/agents';
export { mediaTypeOf, textOfBody } from './http/body';
export { withFileBytes } from './http/body-files';
export { type Hop, type HttpResponse, RequestRefused } from './http/exchange';
export { whyAddressIsBarred } from './http/rules';
export { describeFailure, requirePost, sendHttp } from './http/send';
export { signatureFault, type SignedRequest, signWebhook } from './http/signing';
export { NoAnswer } from './network';
export { fetchPage } from './web/fetch-page';
export { SearchFailed, searchWeb } from './web/search';
export type { Letter } from './channels/letter';
export { type SlackAccess, SlackRefusal } from './slack/api';
export { readSlackClick, type SlackClick } from './slack/clicks';
export { slackMessageOf, slackMessageOfCard, slackTextOf } from './slack/messages';
export { checkAppToken, SlackBot, type SlackMessage, type SlackPlace } from './slack/methods';
export { keepSlackSocket } from './slack/socket';
export { Declined, MailDeferred, postJson, sendMail, ServerFault } from './channels/send';
export { parseSqlAddress } from './sql/address';
export type { SqlTarget } from './sql/connect';
export { fateOf, runSql, type SqlResult } from './sql/run';
export { SqlRefused } from './sql/refused';
export type { Fate, SqlStatement } from './sql/session';
export { linkTo } from './runtimes';
export {
  type Detached,
  RuntimeBusy,
  RuntimeFailure,
  type RuntimeLink,
  type Said,
  type TurnEnd,
  type TurnEvent,
  type TurnRequest,
} from './runtimes/link';
export { embed, EMBEDDING_BATCH, type Embeddings, type EmbedRequest } from './models/embed';
export { OfficeFile } from './files/office/office-file';
export { readWorkbook, type Sheet, type SheetRow } from './files/office/workbook';
export { child, childrenOf, descendants, isOn, valueOf, type XmlElement } from './files/office/xml';
export { readTable, usualHeader, withoutFence, writeTable } from './files/table';
export { textOfFile, unreadable } from './files/text';
export { readZip, requireInnerPath, requireWithin, writeZip } from './files/zip';
export { tetherProgramsWith } from './program';
export { signAssertion } from './oauth/assertion';
export { describeClient, discoverServer, registerClient } from './oauth/discovery';
export { refusesToken } from './oauth/refusal';
export { OAuthFailure } from './oauth/failure';
export { type OAuthClient, requestTokens, type Tokens } from './oauth/tokens';
export { fetchDescription, parseDescription } from './openapi/read';
export { ImapFault, type ImapFolder, type ImapLogin, inImapFolder } from './mail/imap';
export { type ParsedMessage, parseMessage } from './mail/parse';
export { checkMailServer, MailRefused, sendWholeMail } from './mail/smtp';
export { authorizationUrl, checkProvider, identifyPerson, type SignOnChecks } from './sign-on/provider';
