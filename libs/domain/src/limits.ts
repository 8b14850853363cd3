const MB = 1024 * 1024;

/** Every limit that users can meet. `npm run reference` makes the tables of docs/reference/limits.md from these. */
export const LIMITS = {
  // # Definitions
  /** One definition file. */
  fileBytes: 2 * MB,
  /** Nesting within a file. */
  definitionDepth: 64,
  /** Definitions, and files, in one plan, apply or import. */
  definitionsPerApply: 1000,
  /** The note in a request to publish. */
  publishNoteChars: 2000,
  /** All those files together. */
  applyBytes: 8 * MB,
  /** Steps of one agent or workflow, at any depth. */
  stepsPerDefinition: 500,
  /** Blocks and `parallel` steps within each other. */
  blockDepth: 5,
  /** Branches of one `parallel`. A workflow drives this many calls of a step at once. */
  branches: 16,
  /** Any wait or time-out. */
  durationMs: 3650 * 24 * 3600 * 1000,

  // # Values
  /** An input, a filled template, a model's reply, a tool's result, a step's output. */
  valueBytes: 16 * MB,
  /** Nesting within such a value. */
  valueDepth: 100,
  /** The text of a [code step](code.md). */
  codeChars: 100_000,
  /** Its processor time, for one visit or item. */
  codeMs: 5000,
  /** The same by the clock, on a worker that is too busy to give it that. */
  codeClockMs: 60_000,
  /** Its memory. The values that it reads can be a quarter of that. */
  codeMemoryBytes: 256 * MB,
  /** What is kept of its `console.log`. */
  codeLogChars: 20_000,
  /** The length of a CEL expression. */
  expressionChars: 10_000,
  /** Operations in one evaluation of it. */
  expressionCost: 10_000_000,

  // # Runs
  /** Step visits in a run without `limits.maxSteps`; twice the number of steps, if that is more. */
  defaultMaxSteps: 100,
  /** The highest `limits.maxSteps`. */
  maxSteps: 100_000,
  /** The highest spend cap, in US dollars. */
  spendCapUsd: 1_000_000,
  /** The agents and workflows that one budget names. */
  budgetTargets: 100,
  /**
   * An ordinary reply: the room that is kept for one, and its cost where no usage is reported, when its model states
   * no `maxOutputTokens`.
   */
  assumedOutputTokens: 4096,
  /** The longest reply that is asked of such a model under a cap, and on Anthropic's API. */
  longestOutputTokens: 64_000,
  /** The shortest reply that a cap must afford for a call to be made. */
  leastOutputTokens: 1024,
  /** A model's `fallback`. */
  fallbackModels: 5,
  /** How long a run that nobody is watching keeps trying a provider that is down. */
  modelOutageMs: 30 * 60 * 1000,
  /** Model calls in one step's tool loop, without `limits.maxTurns`. */
  defaultMaxTurns: 25,
  /** The highest `limits.maxTurns`. */
  maxTurns: 1000,
  /** Calls in one reply; the model is told that the rest were not made. */
  toolCallsPerTurn: 64,
  /** The wait for a tool's answer, on top of the step's own `timeout`. */
  toolCallMs: 10 * 60 * 1000,
  /** Times that a model is asked again for output that fits `schema`. */
  schemaReAsks: 2,
  /** The highest `retry.attempts`. */
  retryAttempts: 20,
  /** Times that a run is resumed after its workflow has been terminated. */
  resumesPerDay: 5,
  /**
   * Queued runs of a workspace or a definition, from which its new runs [give
   * way](../operating/load.md#sharing-the-workers).
   */
  backlogRuns: 20,
  /** Runs above a called workflow or co-agent. */
  runDepth: 5,
  /** Items of one `each`. */
  fanOutItems: 10_000,
  /** All those items, filled in. */
  fanOutBytes: 64 * MB,
  /** Items under way at once, without `concurrency`. */
  defaultConcurrency: 5,
  /** The highest `concurrency`. */
  concurrency: 50,
  /** The newest notes that a step reads; a note of more characters fails its step. */
  memoryBytes: 32 * 1024,

  // # Finding runs
  /** Labels on a definition, given to one run, or in one filter. */
  labels: 20,
  /** A label's name. */
  labelNameChars: 63,
  /** A label's value. One from a template is cut to this. */
  labelValueChars: 200,
  /** A search of runs. */
  searchChars: 200,
  /** The start of a run's input, of its variables and of its output, in which words are found. */
  searchedChars: 100_000,
  /** Runs in one CSV file. */
  exportedRuns: 100_000,
  /** The groups of failures that are shown at once. */
  failureGroups: 100,

  // # Requests, events and files
  /** An HTTP request, on top of its step's own `timeout`. */
  httpRequestMs: 60_000,
  /** Redirects that it follows. */
  httpRedirects: 5,
  /** Its wait for a `Retry-After`; a longer one is cut to this. */
  retryAfterMs: 24 * 3600 * 1000,
  /** An [API's](apis.md) description. */
  apiDescriptionBytes: 16 * MB,
  /** The same, with its references written out. */
  apiExpandedBytes: 64 * MB,
  /** Its operations. */
  apiOperations: 20_000,
  /** The schema of one parameter or body. A larger one is offered without its deepest fields. */
  apiSchemaChars: 20_000,
  /** The operations of an API that a model is given whole, as `name/*`. */
  apiOperationsAtOnce: 128,
  /** The body of an event. */
  eventBytes: 8 * MB,
  /** Events that one run takes. */
  eventsPerRun: 1000,
  /** One file of a run. */
  runFileBytes: 16 * MB,
  /** The files of a run and of those under it, replaced ones included. */
  runFilesBytes: 256 * MB,
  /** How many of those there are. */
  filesPerRun: 1000,
  /** A multipart delivery to a webhook. That is room for the largest file, and its fields. */
  webhookUploadBytes: 17 * MB,
  /** The files of one prompt. */
  attachments: 100,
  /** The images and PDFs that one model call carries as they are. In base64, more would pass what providers take. */
  attachmentBytes: 20 * MB,
  /** A longer PDF goes to a model as its text. */
  attachedPdfPages: 100,
  /** Addresses of files that one request to `/v1` has fetched. */
  completionLinks: 20,
  /** How long an upload is kept while no run has it. */
  unusedUploadMs: 24 * 3600_000,
  /** The uploads of one person that no run has yet. */
  unusedUploadsBytes: 512 * MB,

  // # Databases
  /** One statement. */
  sqlChars: 100_000,
  /** Its values. */
  sqlParams: 10_000,
  /** One result, which must also fit `valueBytes`. */
  defaultSqlRows: 10_000,
  /** What a database's `limits.rows` can raise that to. */
  sqlRows: 100_000,
  /** A result of a database's tool. */
  sqlToolRows: 500,
  /** The same. */
  sqlToolBytes: 256 * 1024,
  /** A statement, on top of its step's own `timeout`, unless `limits.timeout` is set. */
  defaultSqlMs: 60_000,
  /** Connecting. */
  sqlConnectMs: 15_000,
  /** From one worker to one database. Further statements wait their turn. */
  sqlConnections: 10,
  /** Asking Postgres about a commit, before a person is asked. */
  commitInquiryMs: 2 * 60 * 1000,
  /** A database's `ca`. */
  certificateChars: 256 * 1024,

  // # Triggers and notifications
  /** A schedule's or a mailbox's `every`. */
  shortestIntervalMs: 5000,
  /** How long Forge may be down without a schedule missing a time. */
  scheduleLatenessMs: 30_000,
  /** How late the latest time of a schedule with no `catchUp` may still run. */
  defaultCatchUpMs: 3600_000,
  /** Firings of one schedule that wait for their turn. Later ones are skipped. */
  queuedFirings: 10_000,
  /** The times in one preview of a schedule. */
  previewedRuns: 1000,
  /** The body of a delivery. */
  webhookBytes: 8 * MB,
  /** Deliveries to one webhook, unless `FORGE_WEBHOOK_RATE` says otherwise. */
  deliveriesPerMinute: 6000,
  /** The newest entries of a webhook's or a mailbox's log, which are kept. */
  deliveriesKept: 10_000,
  /** How long a sender can ask to wait for the result. */
  webhookWaitMs: 120_000,
  /** How long a command in Slack waits for it. After 3 s, Slack tells whoever used the command that it failed. */
  slackWaitMs: 2000,
  /** How far a signed `webhook-timestamp` may be from the server's clock. */
  signatureAgeMs: 5 * 60 * 1000,
  /** The addresses in a `mail` step's `to`, `cc` and `bcc` together. Every mail server must take this many. */
  mailRecipients: 100,
  /** Its subject. */
  mailSubjectChars: 1000,
  /** Its text and attachments together. The mail server may take less. */
  mailBytes: 25 * MB,
  /** The allowed domains of a workspace. */
  mailDomains: 500,
  /**
   * Mails from the runs of one mailbox to one of its senders. It ends a loop with a program that does not say what
   * it is.
   */
  mailAnswersPerDay: 200,
  /** Between the looks of a mailbox with no `every`. */
  defaultMailboxIntervalMs: 60_000,
  /** One message in a mailbox, as its server holds it. Each attachment is held to `runFileBytes`. */
  mailboxMessageBytes: 40 * MB,
  /** Looks that fail at one message before it is refused, and in a row before people are told. */
  mailboxTries: 3,
  /** A `notify` step's message. An alert's text is cut to it, visibly. */
  notificationChars: 30_000,
  /** The time within which an equal failure is counted for a summary, and not told by itself. */
  stormMs: 15 * 60 * 1000,
  /** The pause in such failures after which their first summary is sent. */
  stormPauseMs: 60_000,
  /** The time between later summaries, while the failures go on. */
  stormSummaryMs: 3600_000,
  /** The message and arguments of an approval that can be decided in Slack. */
  slackCardChars: 4000,
  /** The items of such an approval. */
  slackCardItems: 20,
  /** A request from a Slack app. */
  slackClickBytes: 256 * 1024,
  /** Tries at one alert, over about three and a half hours. */
  notificationAttempts: 12,

  // # Runtimes
  /** Starting, or answering one request. A turn itself may take any time. */
  runtimeAnswerMs: 60_000,
  /** How long Hermes may be unreachable during a turn. */
  runtimeSilenceMs: 15 * 60 * 1000,
  /** Trying to stop a turn that its run has abandoned. */
  runtimeStopMs: 24 * 3600 * 1000,
  /** Its tool calls that one turn records; later ones are made, and not listed. */
  runtimeToolCalls: 10_000,
  /** What is kept of the arguments of one of them, and of its result. */
  runtimeToolChars: 16_000,
  /** The earlier messages that a new session is told. */
  runtimeHistoryChars: 100_000,
  /** The files of an agent's skills that its runtime is given, together. */
  runtimeSkillFileChars: 100_000,

  // # Building
  /** A test of a model, an MCP server or a runtime. */
  checkMs: 30_000,
  /** The description of an agent to generate. */
  generationChars: 20_000,
  /** Drafts of it, the first included. */
  generationRounds: 4,
  /** The whole generation. */
  generationMs: 15 * 60 * 1000,
  /** Generations by one person. */
  generationsPerHour: 60,
  /** One person's choices in the console. */
  preferencesBytes: 16 * 1024,

  // # Built-in tools
  /** Turning one page into Markdown, drawing one chart, or parsing one large mail. */
  conversionMs: 30_000,
  /** The heap of the process that does it or reads a document, and as much again for a PDF. */
  conversionBytes: 512 * MB,
  /** Those processes on each worker, and as many again for documents; others wait. */
  conversionsAtOnce: 2,
  /** Characters that `web/fetch` gives a model at a time, unless it asks for more. */
  pageChars: 20_000,
  /** Results of one `web/search`. */
  searchResults: 20,

  // # Issues and Forge's tools
  /** Characters in an issue's body, a comment or a summary. */
  issueTextChars: 100_000,
  /** The latest comments, which an assignee is given with the issue. */
  briefComments: 20,
  /** The step that an agent reports. */
  progressChars: 500,
  /** Posts of one assignment to a `webhookUrl`. */
  dispatchAttempts: 12,
  /** Silence of an issue's run, unless its agent has `limits.staleAfter`. */
  defaultStaleMs: 30 * 60 * 1000,
  /** One comment, input or output in a Forge tool's result; the middle is cut. */
  toolTextChars: 20_000,
  /** The YAML that one call of `get_definition` returns; the rest follows by `from`. */
  toolYamlChars: 40_000,
  /** Model calls in one reply of Forge's chat. */
  copilotTurns: 40,
  /** MCP servers and collections attached to it. */
  copilotAttachments: 20,
  /** How long it waits for a run, an evaluation or a generation. */
  copilotWaitMs: 5 * 60 * 1000,
  /** What a chat is told of the page beside it. */
  pageContextChars: 40_000,

  // # Knowledge, plugins and evaluations
  /** One uploaded document. */
  documentBytes: 20 * MB,
  /** Its text, and what a DOCX, XLSX or PPTX file unpacks to without its pictures. */
  documentTextBytes: 64 * MB,
  /** The files inside a DOCX, XLSX or PPTX file. */
  documentParts: 20_000,
  /** Cells in a workbook or a table, with a merged one counted wherever it reaches. */
  tableCells: 5_000_000,
  /** Reading one file that is neither Markdown nor text. */
  documentMs: 5 * 60 * 1000,
  /** Documents in a collection. */
  documentsPerCollection: 10_000,
  /** Characters in a passage. */
  passageChars: 1200,
  /** Passages that one search gives a model. */
  passagesPerSearch: 6,
  /** Characters of a question that are searched for; a golden item's question or answer. */
  questionChars: 4000,
  /** One person's searches, outside runs, of collections that go by meaning. */
  searchesPerMinute: 600,
  /** A plugin or skill to import, as sent and unpacked; `fileBytes` holds for each member. */
  bundleBytes: 16 * MB,
  /** Files in it. */
  filesPerBundle: 2000,
  /** Cases in an evaluation. */
  casesPerEvaluation: 5000,
  /** A file of cases, and what a workbook of them unpacks to. */
  caseFileBytes: 8 * MB,
  /** One [try of a step](editor.md#try-this-step). */
  trialMs: 10 * 60 * 1000,
  /** One case, unless its evaluation has `timeout`, and one run of a replay. */
  defaultCaseMs: 10 * 60 * 1000,
  /** Runs in a replay, unless it asks for another number. */
  defaultReplayRuns: 50,
  /** Runs in a replay. */
  runsPerReplay: 1000,
  /** What models may cost in a replay, in USD, unless it has another cap. */
  defaultReplayUsd: 5,
  /** Model calls in a replay, where a model has no price. */
  replayModelCalls: 200,
  /** What a run stored, with the runs under it. A larger run is not replayed. */
  replayRecordBytes: 32 * MB,
  /** Differences that a report keeps of one run. */
  replayDifferences: 50,
  /** Changed values that it keeps of one difference. */
  replayFields: 10,
  /** Characters that it keeps of one value. */
  replayValueChars: 1000,
  /** What a result keeps of an output; the middle is cut. Scorers and judges see all of it. */
  caseOutputChars: 20_000,
  /** Items of one generation. */
  goldenItemsPerGeneration: 500,
  /** Tries at one document, judgement or golden item while its model fails. */
  jobAttempts: 5,

  // # Bulk operations
  /** The runs of one bulk retry or cancellation. */
  bulkRuns: 10_000,
  /** A bulk retry that is given no rate. */
  defaultRetriesPerMinute: 600,
  /** The highest rate that can be asked for. */
  bulkRunsPerMinute: 60_000,
  /** How long a preview can be confirmed. */
  bulkPreviewMs: 24 * 60 * 60 * 1000,

  // # Embeds and chat completions
  /** An embed's messages in a day, unless it sets [its own](embeds.md#limits). */
  defaultEmbedMessages: 500,
  /** One visitor's, likewise. */
  defaultVisitorMessages: 20,
  /** Characters in a visitor's message, likewise. */
  defaultEmbedMessageChars: 2000,
  /** The most that an embed can allow. */
  embedMessageChars: 10_000,
  /** How long `/v1` waits with nothing to send. In Node, OpenAI's client asks again at 5m. */
  completionWaitMs: 4 * 60 * 1000,
  /** The JSON Schema of a reply's format. */
  completionSchemaBytes: 128 * 1024,
  /** Messages in one request to it. */
  completionMessages: 5000,

  // # The API
  /** One HTTP request. */
  requestBytes: 32 * MB,
  /** How long a [repeated mutation](api.md#sending-a-mutation-again) gets its first result. */
  firstResultMs: 24 * 3600_000,
  /** A request with no session or key; a websocket message, which closes the socket if it is larger. */
  smallRequestBytes: 64 * 1024,
  /** Tokens in a GraphQL document; pass large values as variables. */
  queryTokens: 3000,
  /** Nesting of an operation. */
  queryDepth: 15,
  /** The fields that an operation can return, counting each page as full. */
  queryCost: 50_000,
  /** The values of one field, such as `output`, across one reply. */
  replyContentBytes: 64 * MB,
  /** Items on a page. */
  pageSize: 200,
  /** Operations at once on a websocket. */
  subscriptionsPerSocket: 100,

  // # Accounts and secrets
  /** Characters in a password, at least. */
  minPasswordLength: 8,
  /** Characters in a password, at most. */
  maxPasswordLength: 1024,
  /** Wrong passwords for one email, in a window. */
  signInFailures: 10,
  /** Wrong passwords from one network address, in a window. */
  signInFailuresPerAddress: 100,
  /** That window. */
  signInWindowMs: 15 * 60 * 1000,
  /** Days that a session lasts. */
  sessionDays: 30,
  /** Days that an invitation lasts. */
  invitationDays: 7,
  /** Sessions in a person's list. */
  sessionsListed: 100,
  /** From leaving for the sign-on provider to coming back. */
  signOnMs: 15 * 60_000,
  /** How long a link from `forge sign-in-link` lasts. */
  signInLinkMs: 15 * 60_000,
  /** How long a mailed link to reset a password lasts. */
  resetLinkMs: 3600_000,
  /** Requests for such a link for one email, in an hour. */
  resetsPerEmail: 3,
  /** Requests for one from one network address, in an hour. */
  resetsPerAddress: 30,
  /** Invitations that one person has mailed, in an hour. */
  mailedInvitations: 200,
  /** Tries to mail an invitation or a reset. */
  accountMailTries: 5,
  /** Agents and workflows that a key can be limited to. */
  workflowsPerKey: 100,
  /** Notice that a key will expire, or half of its life if that is less. */
  keyWarningMs: 7 * 24 * 3600 * 1000,
  /** Email addresses listed in one group. */
  groupMembers: 1000,
  /** People that one template among `approvers` can give. */
  computedApprovers: 100,
  /** Reminders of one approval. */
  reminders: 30,
  /** Days that one absence lasts. */
  absenceDays: 366,
  /** A secret's value. */
  secretBytes: 64 * 1024,
  /** One request to a [credential](credentials.md)'s OAuth server. */
  oauthRequestMs: 20_000,
  /** From pressing **Connect** to coming back from the provider. */
  connectMs: 15 * 60_000,
  /** Hosts that a secret is bound to. */
  hostsPerSecret: 50,
} as const;

/** A limit on size as a message states it. */
export function formatLimit(bytes: number): string {
  return bytes < MB ? `${bytes / 1024} kB` : `${bytes / MB} MB`;
}
