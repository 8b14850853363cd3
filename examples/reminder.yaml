# Reminds a customer at nine in the morning, their time, two days before an appointment.
#
#   forge secrets set OPS_API_TOKEN --host sms.example
#   forge apply examples/reminder.yaml
#   forge run reminder --input '{"phone": "+33100000000", "date": "2027-03-29", "timezone": "Europe/Paris"}'
kind: workflow
name: reminder
title: Appointment reminder
description: Texts a customer two days before their appointment.
variables:
  sms: { description: The address of the SMS service, default: 'https://sms.example' }
  at: { description: "The time of day, on the customer's clock", default: '09:00' }
steps:
  - id: day
    description: Count back on the calendar, where no clock changes
    set:
      before: formatTime(timestamp(input.date, 'UTC') - duration('48h'), 'yyyy-MM-dd')
      words: formatTime(timestamp(input.date, 'UTC'), 'EEEE d MMMM')
    stop:
      if: now() >= timestamp(input.date, input.timezone)
      reason: The day has already come
  - id: time
    description: Find that morning in the customer's time zone
    set:
      due: timestamp(steps.day.before + 'T' + vars.at, input.timezone)
  - id: pause
    wait: { until: '{{steps.time.due}}' }
  - id: remind
    http:
      url: '{{sms}}/messages'
      headers:
        Authorization: { secret: OPS_API_TOKEN, prefix: 'Bearer ' }
      body:
        to: '{{input.phone}}'
        text: 'See you on {{steps.day.words}}.'
