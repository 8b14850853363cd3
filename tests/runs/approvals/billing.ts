const amount = { properties: { amount: { type: 'number' } }, required: ['amount'] };
export const tools = { pay: { handler: ({ amount }: any) => `paid ${amount}`, inputSchema: amount } };
export const pay = { id: 'pay', tool: 'billing/pay', args: { amount: 5 } };
export const asks = { tools, toolOptions: { pay: { approval: true } } };
export const mark = (id: string) => ({ id, set: { at: `'${id}'` }, stop: true });
