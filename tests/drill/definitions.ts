export const PRICE = { input: 1, output: 2 };
/** Room for three of the model's longest answers, where a capped run asks for six. */
const CAP_USD = 0.0075;
export const LOOP_VISITS = 3;
export const EVERY_MS = 5000;
export const SCHEDULES = [
  { name: 'tick', catchUp: 'always' },
  { name: 'tock', catchUp: 'never', overlap: 'skip' },
];
/** The tools that must not be called unless a person has approved. */
export const GUARDED_TOOLS = ['ship', 'refund', 'wire'];

const retry = { attempts: 10, delay: '200ms' };

function ask(id: string, fields: object = {}, { ticket = '{{input}}', item = '' } = {}) {
  return { id, prompt: `{{run.id}} ${ticket} ${id}/{{visits}}${item} {{previous}}`, retry, ...fields };
}

function act(tool: string, fields: object = {}, ticket = '{{input}}') {
  const args = { ref: `${ticket}/${tool}/{{visits}}`, amount: 10, run: '{{run.id}}' };
  return { id: tool, tool: `shop/${tool}`, args, ...fields };
}

function workflow(name: string, steps: object[], fields: object = {}) {
  return { kind: 'workflow', name, model: 'small', steps, ...fields };
}

/** One runnable for each kind of order, under its name, and what those need. */
export function definitions({ shopUrl, receiverUrl }: { shopUrl: string; receiverUrl: string }): object[] {
  const again = (to: string, visits: number) => ({ goto: { to, if: `visits < ${visits}` } });
  const title = '{{input.title}}';
  const post = (id: string, fields: object = {}) => ({
    id,
    http: { url: `${receiverUrl}/${id}`, body: act(id).args },
    ...fields,
  });
  return [
    { kind: 'model', name: 'small', provider: 'gateway', id: 'small', price: PRICE, maxOutputTokens: 1000 },
    { kind: 'mcpServer', name: 'shop', url: shopUrl, tools: { refund: { approval: true } } },
    workflow('loop', [
      ask('draft', { timeout: '8s', ...again('draft', LOOP_VISITS) }),
      ask('sum', { timeout: '8s' }),
    ]),
    workflow('payment', [act('pay'), { id: 'rest', wait: '500ms', ...again('pay', 2) }]),
    workflow('shipment', [ask('pack'), act('ship', { approval: true }), ask('tell')]),
    workflow('refund', [ask('serve', { tools: ['shop/lookup', 'shop/refund'] })]),
    workflow('team', [ask('lead', { agents: ['clerk'] })]),
    workflow('clerk', [ask('note'), act('pay')], { kind: 'agent', role: 'utility' }),
    workflow('capped', [ask('spend', { each: [0, 1, 2, 3, 4, 5], concurrency: 6 }, { item: '/{{item}}' })], {
      limits: { spendUsd: CAP_USD },
    }),
    workflow('alert', [ask('triage'), act('pay')]),
    workflow('issue', [ask('solve', {}, { ticket: title }), act('pay', {}, title)], { kind: 'agent' }),
    { kind: 'agent', name: 'handoff', model: 'small', webhookUrl: receiverUrl },
    workflow('charge', [post('charge', { retry })]),
    workflow('wire', [post('wire', { retry, approval: true })]),
    workflow('invoice', [act('pay'), post('bill')]),
    workflow('standing', [act('pay'), { id: 'rest', wait: '500ms', ...again('pay', 5) }]),
    ...SCHEDULES.map(({ name }) => workflow(name, [ask('report'), act('pay')])),
  ];
}

export function scheduleDefinitions(): object[] {
  return SCHEDULES.map(({ name, ...fields }) => ({
    ...{ kind: 'schedule', name, target: name, every: `${EVERY_MS}ms` },
    message: `${name}-{{run.scheduledAt}}`,
    ...fields,
  }));
}
