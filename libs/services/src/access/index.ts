export {
  changePassword,
  findUsers,
  getViewer,
  type JoinedWorkspace,
  type NewSession,
  signIn,
  signOut,
  updateProfile,
  type Viewer,
} from './accounts';
export * from './actors';
export { createApiKey, type IssuedKey, listApiKeys, revokeApiKey } from './api-keys';
export * from './authenticate';
export * from './entities';
export * from './invitations';
export { listMembers, memberEmails, removeMember, setMemberRole } from './members';
export * from './setup';
export { createWorkspace, deleteWorkspace, renameWorkspace } from './workspaces';
export * from './preferences';
export * from './repeats';
