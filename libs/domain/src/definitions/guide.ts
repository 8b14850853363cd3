import { CEL_FUNCTIONS } from '../values/cel/catalogue';
import { stepKinds } from './steps';

// The format, as a model is told it.

/** A test holds this to the format. */
export const AGENT_EXAMPLE = `kind: agent
name: release-notes
title: Release notes
description: Turns a list of changes into release notes, and has a person approve them.
instructions: |
  You write for customers. Be accurate and brief.
variables:
  product: { description: The product's name }
  tone: { description: The voice to write in, default: friendly }
steps:
  - id: sort
    description: Keep the changes that matter to customers
    prompt: |
      List the changes to {{product}} that customers will notice:
      {{input}}
    schema:
      type: object
      required: [changes]
      properties:
        changes: { type: array, items: { type: string } }
    stop: { if: "size(output.changes) == 0", reason: Nothing to announce }
  - id: write
    description: Write the notes
    prompt: |
      Write {{tone}} release notes for: {{steps.sort.changes}}
    goto:
      - { to: write, when: the notes use internal jargon }
  - id: sign-off
    description: A person has the last word
    approval:
      message: "Publish these? {{steps.write}}"
`;

const KIND_GUIDES = Object.values(stepKinds).flatMap(({ guide }) => (guide ? `- ${guide}` : []));

export const STEP_GUIDE = `A step has an \`id\`, a \`description\` and exactly one of:
${KIND_GUIDES.join('\n')}

Any step also takes:
- \`approval: true\`, to ask a person first. Use it before anything that pays, deletes, sends or publishes.
  \`approval: { approvers: [an email address, a role, group:NAME or "{{a.template}}"], quorum, allowSelf, remindEvery }\` says whom.
- \`if\` (CEL), to skip the step when that is false.
- \`stop\` and \`goto\`, each with \`if\` (CEL) or \`when\` (plain words).
- \`each: "{{a.list}}"\`, to do the step for every {{item}}.
- \`memory: { write: what to remember for later runs }\`.
- \`undo\`: one action, such as \`{ tool, args }\`, which can read the step's {{output}}. It is done if the run fails later.

Beside \`steps\`, \`finally\` lists steps that run after any ending, and read {{run.status}} and {{error}}. Every id is unique, at any depth.
\`runnableBy\`, beside them too, lists who may start it: email addresses, roles and group:NAME. Keep it as it is unless asked.

Text can hold {{NAME}} for a variable, {{input}}, {{steps.ID}}, {{steps.ID.field}}, {{previous}}, {{lastRun}} and {{memory}}.
{{config.NAME}} is the value of a config, which each workspace sets for itself: use one for an address or a threshold that differs between them.
A variable with \`type: file\` takes a document or an image, and {{run.files}} lists all that the run was given.
CEL takes the same names without braces, variables as vars.NAME, and this step's result as output.
Its functions: ${Object.keys(CEL_FUNCTIONS).join(', ')}.
Quote any text that starts with {{ or holds ": ".`;
