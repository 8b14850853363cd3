export { findPublishRequest, type PublishRequest, readRequested } from './find';
export { requestPublishing } from './request';
