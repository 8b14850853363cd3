export { describeCollections, readCollection, type CollectionFacts, followCollection } from './collections';
export * from './documents';
export * from './entities';
export * from './ingestion';
export * from './search';
