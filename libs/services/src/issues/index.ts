export * from './assign';
export * from './edit';
export * from './entities';
export * from './find';
export * from './handoff';
export * from './parties';
export * from './signing-key';
export * from './watchdog';
