import { createOpenAI } from '@ai-sdk/openai';
import { ChatOpenAI } from '@langchain/openai';
import { generateText, type LanguageModel, Output, streamText } from 'ai';
import OpenAI from 'openai';
import { zodResponseFormat, zodTextFormat } from 'openai/helpers/zod';
import { z } from 'zod';

export const ORDER = z.object({ id: z.number() });

interface Calls {
  text: () => Promise<unknown>;
  stream: () => Promise<unknown>;
  order: () => Promise<unknown>;
}

const model = 'main';
const prompt = 'Hi';

function vercel(model: LanguageModel): Calls {
  return {
    text: async () => (await generateText({ model, prompt })).text,
    async stream() {
      let text = '';
      for await (const part of streamText({ model, prompt, onError: () => undefined }).fullStream) {
        if (part.type === 'error') throw part.error;
        if (part.type === 'text-delta') text += part.text;
      }
      return text;
    },
    order: async () =>
      (await generateText({ model, prompt, output: Output.object({ schema: ORDER }) })).output,
  };
}

function langChain(baseURL: string, apiKey: string, useResponsesApi: boolean): Calls {
  const chat = new ChatOpenAI({ model, apiKey, configuration: { baseURL }, useResponsesApi });
  return {
    text: async () => (await chat.invoke(prompt)).text,
    async stream() {
      let text = '';
      for await (const chunk of await chat.stream(prompt)) text += chunk.text;
      return text;
    },
    order: () => chat.withStructuredOutput(ORDER).invoke(prompt),
  };
}

/** Real clients of `/v1`, each as it comes, with its own retries. */
export const CLIENTS: Record<string, (baseURL: string, apiKey: string) => Calls> = {
  "OpenAI's client, by chat"(baseURL, apiKey) {
    const { completions } = new OpenAI({ baseURL, apiKey }).chat;
    const ask = { model, messages: [{ role: 'user' as const, content: prompt }] };
    const format = zodResponseFormat(ORDER, 'order');
    return {
      text: async () => (await completions.create(ask)).choices[0]?.message.content,
      stream: () => completions.stream(ask).finalContent(),
      order: async () =>
        (await completions.parse({ ...ask, response_format: format })).choices[0]?.message.parsed,
    };
  },
  "OpenAI's client, by responses"(baseURL, apiKey) {
    const { responses } = new OpenAI({ baseURL, apiKey });
    const ask = { model, input: prompt };
    const format = zodTextFormat(ORDER, 'order');
    return {
      text: async () => (await responses.create(ask)).output_text,
      stream: async () => (await responses.stream(ask).finalResponse()).output_text,
      order: async () => (await responses.parse({ ...ask, text: { format } })).output_parsed,
    };
  },
  'the AI SDK, by chat': (baseURL, apiKey) => vercel(createOpenAI({ baseURL, apiKey }).chat(model)),
  'the AI SDK, by responses': (baseURL, apiKey) => vercel(createOpenAI({ baseURL, apiKey })(model)),
  'LangChain, by chat': (baseURL, apiKey) => langChain(baseURL, apiKey, false),
  'LangChain, by responses': (baseURL, apiKey) => langChain(baseURL, apiKey, true),
};
