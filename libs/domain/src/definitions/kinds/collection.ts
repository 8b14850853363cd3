import { z } from 'zod';
import { DEFAULT_LANGUAGE, LANGUAGES } from '../../knowledge/names';
import { header, name } from '../fields';
import { defineKind } from '../kind';
import { reference } from '../parts';
import { sharing, sharingParts } from './sharing';

/** Its documents are kept apart: they have no versions, and no export holds them. */
const collectionSchema = z.strictObject({
  kind: z.literal('collection'),
  ...header,
  language: z
    .enum(LANGUAGES)
    .optional()
    .describe(`Whose word forms a search takes as the same. Default: ${DEFAULT_LANGUAGE}`),
  embeddingModel: name
    .optional()
    .describe(
      "With one, and pgvector, a search also goes by meaning. Default: the workspace's default embedding model",
    ),
  ...sharing,
});
export type CollectionDefinition = z.infer<typeof collectionSchema>;

export const collection = defineKind(collectionSchema, (unchecked) => [
  ...sharingParts(unchecked),
  ...reference(['embeddingModel'], 'model', unchecked.embeddingModel, { to: 'embed' }),
]);
