kind: workflow
name: refund-triage
title: Refund triage
description: Decides on a refund, redrafts the reply until it passes review, then asks a person.
variables:
  order: { description: Order number, default: '1001' }
  complaint:
    description: What the customer wrote
    default: My $40 kettle arrived with a cracked lid, and I would like my money back.
  tone: { default: friendly }
labels: { order: '{{order}}' }
limits: { maxSteps: 20, timeout: 30d }
steps:
  - id: triage
    description: Decide whether a refund is due
    prompt: |
      We refund goods that arrive damaged, wrong or more than two weeks late.
      Does order {{order}} deserve a refund?

      The customer wrote: {{complaint}}
      {{input}}
    schema:
      type: object
      required: [reason, refund]
      properties:
        reason: { type: string }
        refund: { type: boolean }
    stop:
      if: '!output.refund'
      reason: 'No refund is due: {{output.reason}}'

  - id: draft
    description: Write the reply
    prompt: |
      Write a short, {{tone}} reply telling the customer that order {{order}} will be refunded.
      Why: {{steps.triage.reason}}

      Your last draft, if any: {{steps.draft}}
      What to change in it: {{steps.review.feedback}}

  - id: review
    description: Check the reply, and send it back at most twice
    prompt: |
      A good reply apologises, confirms the refund and never blames the customer. Is this one good?

      {{steps.draft}}
    schema:
      type: object
      required: [feedback, good]
      properties:
        feedback: { type: string }
        good: { type: boolean }
    goto:
      - { to: draft, if: '!output.good && visits < 3' }

  - id: sign-off
    description: A person has the last word
    approval:
      message: |
        Refund order {{order}} and send this reply?

        {{steps.draft}}
      timeout: 3d

  # With an MCP server for billing, a `tool: billing/refund` step would go here.
  - id: result
    set:
      order: vars.order
      reply: steps.draft
