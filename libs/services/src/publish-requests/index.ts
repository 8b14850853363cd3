export { findPublishRequest, readRequested } from './find';
export { requestPublishing } from './request';
