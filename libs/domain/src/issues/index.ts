export * from './brief';
export * from './dispatch';
export * from './issue';
