# What the requests in requests.jsonl ask Forge about. Apply it to a workspace that is only for trying things.
kind: skill
name: demo-tone
description: How replies to customers should sound
body: Write short sentences, and never blame the customer.
---
kind: agent
name: demo-support
description: Answers questions about refunds and delivery
instructions: Refunds take five working days. Delivery takes two.
skills: [demo-tone]
---
kind: workflow
name: demo-digest
description: Writes a summary of the year, which a person approves
steps:
  - id: draft
    prompt: 'Summarise this for the team: {{input}}'
  - id: sign-off
    approval: true
---
kind: schedule
name: demo-yearly
target: demo-digest
cron: 0 9 1 1 *
timezone: Europe/Lisbon
message: Nothing to report.
---
kind: embed
name: demo-help
target: demo-support
sites: [shop.example.com]
greeting: Ask us about your order.
---
kind: evaluation
name: demo-checks
target: demo-support
cases:
  - { input: 'How long does a refund take?', expected: five }
