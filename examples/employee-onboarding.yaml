# Needs no model, only an API that takes:
#   POST /mail/accounts, /chat/accounts and /crm/accounts   {"email"}, and answers {"id"}
#   DELETE /mail/accounts/ID, and the same for the others
#   GET /crm/plan, and answers {"role"}
#   POST /tickets   {"email", "status", "problem"}
kind: workflow
name: employee-onboarding
title: Employee onboarding
description: Makes three accounts at once. If one cannot be made, it removes the others, and it always closes the ticket.
variables:
  email: { description: The new employee's address }
  itApi: { description: The address of an API that makes and removes accounts }
labels: { employee: '{{email}}' }
steps:
  - id: accounts
    description: Make the accounts
    parallel:
      mail:
        - id: mailbox
          http: { url: '{{itApi}}/mail/accounts', body: { email: '{{email}}' } }
          undo:
            http: { method: DELETE, url: '{{itApi}}/mail/accounts/{{output.body.id}}' }
      chat:
        - id: chat_user
          http: { url: '{{itApi}}/chat/accounts', body: { email: '{{email}}' } }
          undo:
            http: { method: DELETE, url: '{{itApi}}/chat/accounts/{{output.body.id}}' }
      crm:
        - id: plan
          description: Look up the role that new people get
          http: { url: '{{itApi}}/crm/plan' }
        - id: crm_user
          http:
            url: '{{itApi}}/crm/accounts'
            body: { email: '{{email}}', role: '{{steps.plan.body.role}}' }
          undo:
            http: { method: DELETE, url: '{{itApi}}/crm/accounts/{{output.body.id}}' }

  - id: ids
    set:
      mail: steps.accounts.mail.body.id
      chat: steps.accounts.chat.body.id
      crm: steps.accounts.crm.body.id
finally:
  - id: ticket
    description: Say how it went
    http:
      url: '{{itApi}}/tickets'
      body: { email: '{{email}}', status: '{{run.status}}', problem: '{{error}}' }
