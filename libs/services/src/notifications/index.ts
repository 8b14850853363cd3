export * from './address';
export * from './channels';
export * from './entities';
export * from './inbox';
export * from './sends';
