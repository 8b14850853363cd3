# Needs no model, only an API that takes:
#   POST /checks    {"vendor", "callbackUrl"}, and later posts {"passed": true, "rating": "A"} to that address
#   POST /vendors   {"name", "rating", "creditLimit", "terms"}
# To stand in for the callback: forge runs signal ID checked --data '{"passed": true, "rating": "A"}'
kind: workflow
name: vendor-onboarding
title: Vendor onboarding
description: Asks your API to check a vendor, waits days for its callback, asks a person for a credit limit and creates the vendor.
variables:
  vendor: { description: The vendor's name }
  vendorApi: { description: 'The address of an API that takes POST /checks and POST /vendors' }
steps:
  - id: request
    description: Ask for a background check
    http:
      url: '{{vendorApi}}/checks'
      body: { vendor: '{{vendor}}', callbackUrl: '{{events.checked.url}}' }

  - id: check
    description: Wait for its result
    wait: { event: checked, timeout: 14d, onTimeout: overdue }
    stop:
      if: '!output.passed'
      status: failed
      reason: '{{vendor}} did not pass the check.'

  - id: credit
    description: Ask a person for the credit limit
    approval:
      message: '{{vendor}} passed the check, with the rating {{steps.check.rating}}. What credit do they get?'
      form:
        type: object
        required: [limit]
        properties:
          limit:
            { type: number, title: Credit limit, description: In US dollars, minimum: 0, maximum: 1000000 }
          terms: { title: Payment terms, enum: [net30, net60], default: net30 }

  - id: create
    description: Create the vendor
    http:
      url: '{{vendorApi}}/vendors'
      body:
        name: '{{vendor}}'
        rating: '{{steps.check.rating}}'
        creditLimit: '{{steps.credit.values.limit}}'
        terms: '{{steps.credit.values.terms}}'
    stop: true

  - id: overdue
    set: { vendor: vars.vendor }
    stop: { status: failed, reason: 'The check of {{vendor}} did not come back within 14 days.' }
