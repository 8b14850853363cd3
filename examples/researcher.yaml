kind: agent
name: fact-checker
title: Fact checker
role: utility
description: Says whether a claim holds, and how sure it is.
instructions: |
  You are given one claim. From what you know, say whether it is right, wrong or uncertain, and why,
  in at most three sentences. Never make up a source.
---
kind: agent
name: researcher
title: Researcher
description: Researches a topic with a fact checker's help, and remembers what it has covered.
instructions: You are a careful researcher. Keep what is known apart from what is guessed.
variables:
  topic: { description: What to research, default: durable execution }
memoryKey: '{{topic}}'
steps:
  - id: research
    description: Gather findings, and have the doubtful ones checked
    agents: [fact-checker]
    prompt: |
      Research this topic: {{topic}}
      {{input}}

      Earlier runs covered the following, so go beyond it:
      {{memory}}

      List five findings. Ask the fact checker about the two that you are least sure of.

  - id: brief
    description: Write it up
    prompt: |
      Turn these findings into a brief of at most 200 words, ending with the open questions.

      {{steps.research}}
    memory:
      write: the points that this brief covers, and its open questions
