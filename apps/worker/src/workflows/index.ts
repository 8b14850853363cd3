export { check } from './check';
export { fire } from './fire';
export { generate } from './generate';
export { notify } from './notify';
export { run } from './run';
export { sweep } from './sweep';
