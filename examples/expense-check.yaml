# Needs nothing. The policy is a config, so an admin can change the limits and leave the workflow alone.
#   forge run expense-check --var employee=sam@example.com --var receipts='[{"number": "R-9", "kind": "meal", "amount": 18}]'
#   forge runs list --label employee=sam@example.com
kind: config
name: expenses
description: The most that one receipt of each kind may be without a person's approval, in dollars.
value: { limits: { meal: 40, taxi: 60, hotel: 180 } }
---
kind: workflow
name: expense-check
title: Expense check
description: Drops duplicate receipts, asks you about each one that is over the policy's limit, and adds up the claim.
variables:
  employee: { description: Whose claim it is, default: sam@example.com }
  receipts:
    description: Each with its number, its kind and its amount
    type: json
    default:
      - { number: R-1, kind: meal, amount: 23.5 }
      - { number: R-1, kind: meal, amount: 23.5 }
      - { number: R-2, kind: hotel, amount: 240 }
labels: { employee: '{{employee}}' }
steps:
  - id: unique
    description: Drop the duplicates
    code: |
      const byNumber = new Map(vars.receipts.map((receipt) => [receipt.number, receipt]));
      return [...byNumber.values()];

  - id: checks
    description: Check each receipt
    each: steps.unique
    steps:
      - id: policy
        description: Find the limit for its kind
        set:
          limit: 'item.kind in config.expenses.limits ? config.expenses.limits[item.kind] : 0'
      - id: review
        description: Ask a person if it is over
        if: item.amount > steps.policy.limit
        approval:
          { message: 'Allow ${{item.amount}} for a {{item.kind}}? The limit is ${{steps.policy.limit}}.' }

  - id: claim
    description: Add it up
    set:
      receipts: size(steps.unique)
      total: round(sum(steps.unique.map(receipt, receipt.amount)), 2)
