import { type Completion, streamChat } from '@forge/clients';
import { inSpan } from '@forge/services';
import { SpanKind } from '@opentelemetry/api';

// Named as OpenTelemetry's conventions for generative AI have it.

export function tracedChat(request: Parameters<typeof streamChat>[0]): Promise<Completion> {
  const { model, endpoint } = request;
  const attributes = {
    'gen_ai.operation.name': 'chat',
    'gen_ai.provider.name': endpoint.provider,
    'gen_ai.request.model': model.id,
  };
  return inSpan(`chat ${model.id}`, { attributes, kind: SpanKind.CLIENT }, async (span) => {
    const completion = await streamChat(request);
    const { usage } = completion;
    span.setAttributes({
      'gen_ai.usage.input_tokens': usage?.input,
      'gen_ai.usage.output_tokens': usage?.output,
      'gen_ai.usage.cache_read.input_tokens': usage?.cachedInput,
      'gen_ai.usage.cache_creation.input_tokens': usage?.cacheWrite,
    });
    return completion;
  });
}
