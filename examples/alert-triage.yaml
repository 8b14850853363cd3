# First save the token of your operations API, bound to its host:
#   forge secrets set OPS_API_TOKEN --host ops.example.com
# The input is the JSON that Alertmanager posts to a webhook receiver:
#   forge run alert-triage --var opsApi=https://ops.example.com --var chatWebhook=URL --input-file alert.json
kind: workflow
name: alert-triage
title: Alert triage
description: Classifies an alert, restarts the service once a person agrees, and tells the chat. Needs the secret OPS_API_TOKEN.
variables:
  opsApi: { description: 'The address of an API that takes POST /services/NAME/restart' }
  chatWebhook: { description: 'The address of a chat webhook that takes {"text": …}, as Slack''s does' }
steps:
  - id: classify
    description: Decide whether a restart would help
    prompt: |
      You are on call. Alertmanager sent these alerts, with the status {{input.status}}:
      {{input.alerts}}

      Name the service as its labels do, and sum up the trouble in one sentence. Choose restart only for an alert
      that is firing and that a restart is likely to cure, such as a leak or a hung process. Otherwise choose notify.
    schema:
      type: object
      required: [service, summary, severity, action]
      properties:
        service: { type: string }
        summary: { type: string }
        severity: { enum: [critical, warning, info] }
        action: { enum: [restart, notify] }
    goto:
      - { to: noted, if: "output.action == 'notify'" }

  - id: restart
    description: Restart the service, once a person agrees
    http:
      method: POST
      url: '{{opsApi}}/services/{{steps.classify.service}}/restart'
      headers:
        Authorization: { secret: OPS_API_TOKEN, prefix: 'Bearer ' }
      body: { reason: '{{steps.classify.summary}}' }
    approval:
      message: 'Restart {{steps.classify.service}}? {{steps.classify.summary}}'
      timeout: 1h
      onReject: declined

  - id: restarted
    description: Tell the chat
    http:
      url: '{{chatWebhook}}'
      body: { text: 'Restarted {{steps.classify.service}}. {{steps.classify.summary}} {{run.url}}' }
    stop: true

  - id: declined
    description: Tell the chat that nothing was done
    http:
      url: '{{chatWebhook}}'
      body: { text: 'Did not restart {{steps.classify.service}}. {{error}} {{run.url}}' }
    stop: true

  - id: noted
    description: Pass on an alert that needs no restart
    http:
      url: '{{chatWebhook}}'
      body:
        text: '{{steps.classify.service}} ({{steps.classify.severity}}): {{steps.classify.summary}} {{run.url}}'
