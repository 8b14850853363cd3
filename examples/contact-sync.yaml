# Needs no model, only two APIs:
#   The source takes GET /contacts, and answers [{"email", "name"}], with a Link header to the next page
#   The target takes GET and PUT /contacts/EMAIL, and POST /contacts
kind: workflow
name: contact-sync
title: Contact sync
description: Reads every page of a list, drops the duplicates in code, and creates or updates each contact in another system.
variables:
  sourceApi: { description: The address of the API to read from }
  targetApi: { description: The address of the API to write to }
limits: { maxSteps: 1000 }
steps:
  - id: found
    description: Keep the latest of each contact, and say which page is next
    code: |
      if (!steps.page) return { contacts: [], next: `${vars.sourceApi}/contacts` };
      const all = [...steps.found.contacts, ...steps.page.body];
      const byEmail = new Map(all.map((contact) => [contact.email.toLowerCase(), contact]));
      return { contacts: [...byEmail.values()], next: steps.page.links.next ?? null };
    goto: { to: sync, if: output.next == null }

  - id: page
    http: { url: '{{steps.found.next}}', responseHeaders: [link] }
    goto: found

  - id: sync
    each: steps.found.contacts
    steps:
      - id: lookup
        http: { url: '{{targetApi}}/contacts/{{item.email}}', accept: [404] }
      - id: create
        if: steps.lookup.status == 404
        http: { url: '{{targetApi}}/contacts', body: '{{item}}' }
      - id: update
        if: steps.lookup.status == 200
        http: { method: PUT, url: '{{targetApi}}/contacts/{{item.email}}', body: '{{item}}' }
      - id: outcome
        set: { created: has(steps.create) }

  - id: tally
    set:
      created: size(steps.sync.filter(contact, contact.output.created))
      updated: size(steps.sync.filter(contact, !contact.output.created))
