export * from './entities';
export * from './find';
export { pauseTrigger, renameTrigger, resumeTrigger } from './manage';
export * from './schedules/fire';
export * from './schedules/preview';
export * from './schedules/spec';
export * from './sweep';
export { isSchedule, keepsTrust, type Trigger } from './trigger';
export * from './watch';
export {
  type AddressedWebhook,
  createWebhook,
  rotateWebhook,
  setWebhookSigning,
  type Signing,
} from './webhooks/manage';
export * from './webhooks/receive';
export * from './webhooks/status';
