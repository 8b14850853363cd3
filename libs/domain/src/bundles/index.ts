export { readFrontMatter } from './front-matter';
export * from './read';
export * from './write';
