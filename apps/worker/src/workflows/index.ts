export { check } from './check';
export { generate } from './generate';
export { run } from './run';
export { sweep } from './sweep';
