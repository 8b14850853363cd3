export * from './advance';
export { startBulk, stopBulk } from './control';
export * from './entities';
export * from './find';
export { previewBulk } from './preview';
export { sweepBulkOperations } from './upkeep';
