# Needs no model. While it waits, stop Forge and start it again: the run goes on from where it was.
kind: workflow
name: hello
title: Hello, Forge
description: Works out a total, asks for your approval, waits a moment and finishes.
variables:
  who: { description: Whom to greet, default: world }
  seats: { description: How many seats to book, default: 3 }
steps:
  - id: quote
    description: Work out the price
    set:
      total: vars.seats * 12.5

  - id: confirm
    description: Ask a person
    approval:
      message: 'Book {{seats}} seats for ${{steps.quote.total}}?'

  - id: pause
    description: A timer that survives a restart
    wait: 3s

  - id: done
    set:
      greeting: "'Hello, ' + vars.who + '!'"
      total: steps.quote.total
