export {
  changePassword,
  findUsers,
  getViewer,
  type NewSession,
  signIn,
  signOut,
  updateProfile,
} from './accounts';
export * from './actors';
export * from './entities';
export {
  acceptInvitation,
  createInvitation,
  listInvitations,
  previewInvitation,
  revokeInvitation,
} from './invitations';
export { listMembers, setMemberRole } from './members';
export { createWorkspace, deleteWorkspace, renameWorkspace } from './workspaces';
export { createServiceAccount, listServiceAccounts, setServiceAccountRole } from './service-accounts';
export * from './preferences';
export * from './repeats';
export * from './sessions';
export { sendDueMail } from './account-mail';
export * from './audit-log';
export * from './caller';
