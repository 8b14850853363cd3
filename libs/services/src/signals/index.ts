export * from './address';
export * from './receive';
export * from './take';
