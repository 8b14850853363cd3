export * from './cases';
export * from './golden';
export * from './names';
export * from './scoring';
