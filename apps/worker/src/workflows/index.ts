export { run } from './run';
export { sweep } from './sweep';
