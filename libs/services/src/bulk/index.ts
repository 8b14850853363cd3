export * from './advance';
export { type BulkStart, startBulk, stopBulk } from './control';
export * from './entities';
export * from './find';
export { type BulkRequest, previewBulk } from './preview';
export { sweepBulkOperations } from './upkeep';
