# Needs no model, only an API that answers:
#   GET /customers            {"customers": [{"id": 1}, …]}
#   GET /customers/ID/usage   {"amount": 12.5}
kind: workflow
name: nightly-report
title: Nightly report
description: Gets each customer's usage from your API, ten at a time, totals it and saves a summary file.
variables:
  billingApi: { description: 'The address of an API that takes GET /customers and GET /customers/ID/usage' }
steps:
  - id: customers
    description: List the customers
    http: '{{billingApi}}/customers'

  - id: usage
    description: Get the usage of each
    each: '{{steps.customers.body.customers}}'
    concurrency: 10
    # With `fail`, one failure fails the run, and `forge runs retry` redoes only what did not succeed.
    onItemError: continue
    http: '{{billingApi}}/customers/{{item.id}}/usage'

  - id: totals
    description: Add it up
    set:
      customers: size(steps.usage)
      total: round(sum(steps.usage.filter(r, r.status == 'succeeded').map(r, r.output.body.amount)), 2)
      missing: steps.usage.filter(r, r.status != 'succeeded').map(r, r.item.id)

  - id: summary
    description: Save the summary
    tool: files/save
    args:
      name: summary.md
      content: |
        # Nightly report

        - Started: {{run.startedAt}}
        - Customers: {{steps.totals.customers}}
        - Total: {{steps.totals.total}}
        - Left out, as their usage could not be read: {{steps.totals.missing}}
