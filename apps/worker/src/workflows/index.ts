export { check } from './check';
export { fire } from './fire';
export { generate } from './generate';
export { bulk, evaluate, generateGoldenSet, ingest, replay, updateSlack } from './jobs';
export { notify } from './notify';
export { poll } from './poll';
export { run } from './run';
export { stopTurn } from './stop-turn';
export { sweep } from './sweep';
