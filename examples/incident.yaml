# Needs no model, only an API that takes:
#   POST /pages      {"alert", "resolvedUrl"}, and posts to that address if the alert clears
#   POST /restarts   {"service", "approvedBy"}
# To stand in for the alert clearing: forge runs signal ID resolved
kind: workflow
name: incident
title: Incident
description: Pages someone, then waits for their approval to restart a service or for the alert to clear, whichever comes first.
variables:
  service: { description: The service that is failing }
  opsApi: { description: 'The address of an API that takes POST /pages and POST /restarts' }
labels: { service: '{{service}}' }
steps:
  - id: page
    description: Page whoever is on call
    http:
      url: '{{opsApi}}/pages'
      body: { alert: '{{service}} is failing', resolvedUrl: '{{events.resolved.url}}' }

  - id: outcome
    description: Whichever comes first
    first: true
    parallel:
      approved:
        - id: ask
          approval: { message: '{{service}} is failing. Restart it?', timeout: 4h }
      cleared:
        - id: clear
          wait: { event: resolved, timeout: 4h }

  - id: restart
    description: Restart it, unless the alert has cleared
    if: has(steps.outcome.approved)
    http:
      url: '{{opsApi}}/restarts'
      body: { service: '{{service}}', approvedBy: '{{steps.outcome.approved.by}}' }

  - id: result
    set: { restarted: has(steps.restart) }
