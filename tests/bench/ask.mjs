import OpenAI from 'openai';

const openai = new OpenAI({ baseURL: process.env.MODEL_URL, apiKey: 'unused', maxRetries: 0 });

/** One streamed call, as every peer makes it. */
export async function ask(model, content) {
  const stream = await openai.chat.completions.create({
    model,
    messages: [{ role: 'user', content }],
    stream: true,
    stream_options: { include_usage: true },
  });
  let text = '';
  for await (const chunk of stream) text += chunk.choices[0]?.delta.content ?? '';
  return text;
}
