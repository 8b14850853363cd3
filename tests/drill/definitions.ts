export const PRICE = { input: 1, output: 2 };
/** Room for three of the model's longest answers, where a capped run asks for six. */
export const CAP_USD = 0.0075;
export const SCHEDULES = [
  { name: 'tick', catchUp: 'always' },
  { name: 'tock', catchUp: 'never', overlap: 'skip' },
];
export const CUSTOMERS = 'customers.test';
/** The steps that must send nothing unless a person has approved. */
export const GUARDED_STEPS = ['ship', 'refund', 'wire', 'settle', 'remind'];
/** Each step that has an undo, in the order of the steps, and the name that its undo sends. */
export const UNDOS = { reserve: 'release', pay: 'repay', book: 'unbook' };
/** What `finally` sends. */
export const FINALLY = 'close';
export const CLEANUP_STEPS = [...Object.values(UNDOS), FINALLY];
export const KINDS_WITH_CLEANUP = ['booking', 'doomed', 'regret'];
export const KINDS_WITH_PARTS = ['basket', 'fork', 'race', 'doomed'];

export interface Addresses {
  shop: string;
  receiver: string;
  provider: { authorizeUrl: string; tokenUrl: string };
}

interface Sending {
  ticket?: string;
  nth?: string;
  note?: string;
}

const retry = { attempts: 10, delay: '200ms' };
const approval = true;

function argsOf(name: string, { ticket = '{{input}}', nth = '1', note }: Sending = {}) {
  return { ref: `${ticket}/${name}/${nth}`, amount: 10, run: '{{run.id}}', note };
}

function ask(id: string, fields: object = {}, { ticket = '{{input}}', item = '' } = {}) {
  return { id, prompt: `{{run.id}} ${ticket} ${id}/{{visits}}${item} {{previous}}`, retry, ...fields };
}

function act(id: string, fields: object = {}, sending?: Sending) {
  return { id, tool: `shop/${id}`, args: argsOf(id, sending), ...fields };
}

function write(id: string, fields: object = {}, sending?: Sending) {
  const { ref, amount, run, note = null } = argsOf(id, sending);
  const query = 'INSERT INTO entries (ref, amount, run, note) VALUES ($1, $2, $3, $4) RETURNING id';
  return { id, sql: { database: 'books', query, params: [ref, amount, run, note] }, retry, ...fields };
}

function mail(id: string, fields: object = {}) {
  const { ref, amount, run } = argsOf(id);
  return {
    id,
    mail: { to: `{{input}}@${CUSTOMERS}`, subject: ref, text: `${amount} ${run}` },
    retry,
    ...fields,
  };
}

function undoneBy({ id: _id, ...undo }: { id: string }) {
  return { undo };
}

function workflow(name: string, steps: object[], fields: object = {}) {
  return { kind: 'workflow', name, model: 'small', steps, ...fields };
}

/** One runnable for each kind of order, under its name. `checks/chains.ts` says what each must send. */
export function runnables(receiver: string): { name: string }[] {
  const again = (to: string, visits: number) => ({ goto: { to, if: `visits < ${visits}` } });
  const ticket = '{{input.title}}';
  const post = (id: string, fields: object = {}, sending?: Sending) => ({
    id,
    http: { url: `${receiver}/${id}`, body: argsOf(id, sending) },
    ...fields,
  });
  const payments = (count: number) => [
    act('pay', {}, { nth: '{{visits}}' }),
    { id: 'rest', wait: '500ms', ...again('pay', count) },
  ];
  const reserve = write('reserve', undoneBy(write(UNDOS.reserve, {}, { note: '{{output.rows.0.id}}' })));
  const payAndBook = [act('pay', undoneBy(act(UNDOS.pay))), post('book', undoneBy(post(UNDOS.book)))];
  const closing = { finally: [post(FINALLY, {}, { note: '{{run.status}}' })] };
  const sync = post('sync', { retry });
  const handoff = { kind: 'agent', name: 'handoff', model: 'small', webhookUrl: receiver };
  return [
    workflow('loop', [ask('draft', { timeout: '8s', ...again('draft', 3) }), ask('sum', { timeout: '8s' })]),
    workflow('payment', payments(2)),
    workflow('shipment', [ask('pack'), act('ship', { approval }), ask('tell')]),
    workflow('refund', [ask('serve', { tools: ['shop/lookup', 'shop/refund'] })]),
    workflow('team', [ask('lead', { agents: ['clerk'] })]),
    workflow('clerk', [ask('note'), act('pay')], { kind: 'agent', role: 'utility' }),
    workflow('capped', [ask('spend', { each: [0, 1, 2, 3, 4, 5], concurrency: 6 }, { item: '/{{item}}' })], {
      limits: { spendUsd: CAP_USD },
    }),
    workflow('simple', [ask('decide'), act('pay')]),
    workflow('alert', [ask('triage'), act('pay')]),
    workflow('issue', [ask('solve', {}, { ticket }), act('pay', {}, { ticket })], { kind: 'agent' }),
    handoff,
    workflow('charge', [post('charge', { retry })]),
    workflow('wire', [post('wire', { retry, approval })]),
    workflow('invoice', [act('pay'), post('bill')]),
    workflow('standing', payments(5)),
    workflow('basket', [
      {
        id: 'items',
        each: [0, 1],
        concurrency: 2,
        steps: [
          ask('price', {}, { item: '/{{item}}' }),
          post('surcharge', { if: 'item > 1' }, { nth: '{{item}}' }),
          act('pay', {}, { nth: '{{item}}' }),
        ],
      },
      post('total'),
    ]),
    workflow('fork', [
      { id: 'both', parallel: { money: [act('pay'), post('bill')], books: [write('enter')] } },
      post('total'),
    ]),
    workflow('race', [
      {
        id: 'race',
        first: true,
        parallel: { quick: [act('pay'), post('bill')], careful: [act('ship', { approval })] },
      },
      post('quick', { if: 'has(steps.race.quick)' }),
      post('careful', { if: 'has(steps.race.careful)' }),
    ]),
    workflow('booking', [reserve, ...payAndBook, act('ship', { approval })], closing),
    workflow(
      'doomed',
      [
        reserve,
        { id: 'both', parallel: { money: payAndBook, doom: [post('bill', { stop: { status: 'failed' } })] } },
      ],
      closing,
    ),
    workflow('regret', [reserve, ...payAndBook, { id: 'stay', wait: { event: 'never' } }], closing),
    workflow('ledger', [
      write('enter'),
      write('settle', { approval }, { note: '{{steps.enter.rows.0.id}}' }),
    ]),
    workflow('letter', [mail('remind', { approval })]),
    workflow('inbound', [mail('answer')]),
    workflow('sync', [{ ...sync, http: { ...sync.http, auth: 'crm' } }]),
    workflow('claim', [act('pay'), post('file')]),
    ...SCHEDULES.map(({ name }) => workflow(name, [ask('report'), act('pay')])),
  ];
}

/** The runnables, and all that they need but the secrets. */
export function definitions({ shop, receiver, provider }: Addresses, everyMs: number): object[] {
  return [
    { kind: 'model', name: 'small', provider: 'gateway', id: 'small', price: PRICE, maxOutputTokens: 1000 },
    { kind: 'mcpServer', name: 'shop', url: shop, tools: { refund: { approval } } },
    { kind: 'database', name: 'books', url: { secret: 'BOOKS' }, readOnly: false },
    {
      ...{ kind: 'credential', name: 'crm', grant: 'authorizationCode' },
      ...{ authorizeUrl: provider.authorizeUrl, tokenUrl: provider.tokenUrl },
      ...{ clientId: 'forge', clientSecret: { secret: 'CRM' }, scopes: ['orders.write', 'offline_access'] },
      hosts: [new URL(receiver).host],
    },
    ...runnables(receiver),
    {
      ...{ kind: 'mailbox', name: 'inbox', target: 'inbound', url: { secret: 'IMAP' } },
      ...{ every: `${everyMs}ms`, message: '{{input.subject}}' },
    },
  ];
}

export function scheduleDefinitions(everyMs: number): object[] {
  return SCHEDULES.map(({ name, ...fields }) => ({
    ...{ kind: 'schedule', name, target: name, every: `${everyMs}ms` },
    message: `${name}-{{run.scheduledAt}}`,
    ...fields,
  }));
}
