import type { Locator, Page } from 'playwright-core';
import type { Scene } from '../support/scene';
import { stored } from './actions';
import { button, group } from './browser';

export const field = (within: Page | Locator, name: string) =>
  within.getByRole('textbox', { name, exact: true }).or(within.getByRole('combobox', { name, exact: true }));
export const step = (page: Page, number: number) => group(page, `Step ${number}`);
export const open = (page: Page, number: number) =>
  step(page, number).getByRole('button', { expanded: false }).first().click();

export async function pick(within: Locator, menu: string, item: string) {
  await button(within, menu).click();
  await within.page().getByRole('menuitem', { name: item, exact: true }).click();
}

export async function choose(input: Locator, option: string) {
  await input.click();
  await input.page().getByRole('option', { name: option }).filter({ visible: true }).click();
}

export async function addStep(page: Page, kind: string, before?: number) {
  await button(page, before ? `Add step before step ${before}` : 'Add step').click();
  await page
    .getByRole('dialog')
    .getByRole('button', { name: new RegExp(`^${kind} `) })
    .click();
}

export async function save(page: Page, s: Scene, name = 'main', label = 'Publish') {
  await button(page, label).click();
  await page.waitForURL(new RegExp(`/(agents|workflows)/${name}(\\?|$)`));
  return (await stored(s, name)).document;
}

export const refund = {
  handler: ({ order, amount }: any) => `refunded ${amount} for ${order}`,
  inputSchema: {
    properties: {
      order: { type: 'string', description: 'The order number' },
      amount: { type: 'number' },
      speed: { type: 'string', enum: ['standard', 'instant'] },
    },
    required: ['order', 'amount'],
  },
};

export const STEPS = [
  { id: 'triage', description: 'Decide on the refund', prompt: 'Does {{input}} deserve a refund?' },
  { id: 'draft', description: 'Draft the reply', prompt: 'Write a reply from {{previous}}' },
  {
    id: 'check',
    description: 'Check its tone',
    prompt: 'Is {{steps.draft}} polite?',
    goto: [{ to: 'draft', when: 'the reply blames the customer' }],
  },
  { id: 'pause', description: 'Cool off', wait: '1h' },
];

export const GENERATED = `kind: agent
name: refund-desk
title: Refund desk
description: Decides on refunds and writes to the customer.
instructions: Be fair and brief. <script>alert(1)</script>
model: small
tools: [billing/refund]
steps:
  - { id: triage, description: Decide on the refund, prompt: 'Does {{input}} deserve a refund?' }
  - { id: reply, description: Write to the customer, prompt: 'Explain {{steps.triage}}', approval: true }
`;

const schema = {
  type: 'object',
  additionalProperties: false,
  properties: { n: { type: ['number', 'null'], minimum: 1 } },
};

/** With values that no form would write. */
export const EVERY_KIND = [
  {
    id: 'ask',
    prompt: 'Count',
    schema,
    tools: [],
    approval: false,
    each: [1, { a: null }],
    timeout: '1d12h',
  },
  {
    id: 'pay',
    tool: 'billing/refund',
    args: { order: 7, amount: '{{input}}', extra: [[true], null] },
    onError: 'sum',
  },
  {
    id: 'get',
    http: {
      url: 'https://a.example',
      query: { tag: ['a', 'b'], filter: { state: 'open' } },
      body: 'x',
      accept: [404],
      responseHeaders: ['link'],
    },
  },
  { id: 'sum', set: { n: 1, yes: true } },
  { id: 'hear', wait: { event: 'paid', timeout: '1d', onTimeout: 'ask' } },
  { id: 'sub', call: 'other', vars: { who: { deep: 1 } }, input: [1] },
  { id: 'sign', approval: { timeout: '1h', onTimeout: 'approve', escalateTo: ['owner'], eachCall: true } },
];
