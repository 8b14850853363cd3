export * from './try-step';
