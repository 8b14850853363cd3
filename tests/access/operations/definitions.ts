import { apply, applyDraft, filesOf, workflow } from '../../definitions/helpers';
import { MARK, type Operations, type Scene } from './table';

/** A builder's, so that it is untrusted. */
async function existing({ stack, people, unique }: Scene) {
  const name = unique(MARK);
  await apply(stack, [workflow(name)], { key: people.builder.key });
  return { kind: 'workflow', name };
}

/** With two published versions, and a draft that is version 3. */
async function drafted(scene: Scene) {
  const { kind, name } = await existing(scene);
  const builder = { key: scene.people.builder.key };
  await apply(scene.stack, [workflow(name, { title: 'Second' })], builder);
  await applyDraft(scene.stack, [workflow(name, { title: 'Third' })], builder);
  return { kind, name };
}

const draftItems = async (scene: Scene) => ({ items: [{ ...(await drafted(scene)), version: 3 }] });

const fresh = ({ unique }: Scene) => ({ files: filesOf([workflow(unique())]) });

export const definitionOperations: Operations = {
  definitions: { allowed: 'viewer', forLimitedKeys: true, args: (scene) => existing(scene).then(() => ({})) },
  definition: { allowed: 'viewer', forLimitedKeys: true, targeted: true, args: existing },
  definitionVersions: { allowed: 'viewer', targeted: true, args: existing },
  definitionVersion: {
    allowed: 'viewer',
    targeted: true,
    args: async (scene) => ({ ...(await existing(scene)), version: 1 }),
  },
  exportDefinition: { allowed: 'viewer', targeted: true, args: existing },
  usedBy: { allowed: 'builder', targeted: true, args: existing },
  planDefinitions: { allowed: 'builder', args: fresh },
  planImport: { allowed: 'builder', args: fresh },
  applyDefinitions: { allowed: 'builder', args: fresh },
  importDefinitions: { allowed: 'builder', args: fresh },
  publishReview: { allowed: 'builder', targeted: true, args: drafted },
  publishDefinitions: { allowed: 'builder', targeted: true, args: draftItems },
  requestPublishing: { allowed: 'builder', targeted: true, args: draftItems },
  updateDraft: { allowed: 'builder', targeted: true, args: drafted },
  discardDraft: { allowed: 'builder', targeted: true, args: drafted },
  planRollBack: { allowed: 'builder', targeted: true, args: drafted },
  rollBack: { allowed: 'builder', targeted: true, args: drafted },
  trustDefinition: { allowed: 'admin', targeted: true, args: existing },
  revokeTrust: { allowed: 'admin', targeted: true, args: existing },
  deleteDefinition: { allowed: 'builder', targeted: true, args: existing },
  examples: { allowed: 'viewer' },
  installExample: {
    allowed: 'builder',
    args: async ({ stack }) => ({ name: (await stack.gql('{ examples { name } }')).examples[0].name }),
  },
};
