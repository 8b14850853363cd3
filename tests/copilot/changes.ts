import { cliFor } from '../cli/helpers';
import { stored } from '../console/actions';
import { refusal } from '../issues/tracker';
import type { World } from '../support/world';
import { agent, call, Forge, importOf, notesOf, planned, propose, tableOf } from './forge';

const step = (id: string, prompt = id) => ({ id, prompt });
const skill = (name: string, fields = {}) => ({
  kind: 'skill',
  name,
  description: 'Tone',
  body: 'Be kind.',
  ...fields,
});

export function changes(world: World): void {
  test.concurrent(
    "an invalid proposal goes back to the model, and an allowed one is saved untrusted, as the person's",
    async () => {
      const s = await world.scene();
      const forge = new Forge(world, s);
      const asked = await forge.review(
        [
          propose(agent('main', { instrctions: 'Hi' })),
          propose(agent('main', { skills: ['absent'] })),
          call('propose_change'),
        ],
        propose(agent('main', { instructions: 'Be brief.' })),
      );
      expect(forge.request.toolResults).toEqual([
        expect.stringMatching(/yaml:4:.*instructions/),
        expect.stringContaining('absent'),
        expect.stringContaining('arguments are not right'),
      ]);
      expect(asked).toMatchObject({
        kind: 'change',
        review: {
          summary: 'Create the agent main',
          diff: expect.stringContaining('+instructions: Be brief.'),
        },
      });
      await expect(stored(s)).rejects.toMatchObject(refusal('NOT_FOUND'));

      expect((await forge.allow(asked)).card).toEqual({
        type: 'saved',
        verb: 'Created',
        kind: 'agent',
        name: 'main',
        version: 1,
        path: '/agents/main/edit',
      });
      expect(await stored(s)).toMatchObject({ version: 1, trusted: false });
      const { auditLog, approvals } = await s.gql(
        '{ auditLog(action: "definition.created", search: "agent/main") { nodes { actorId details } } approvals { nodes { decidedBy { id } } } }',
      );
      expect(auditLog.nodes).toEqual([
        { actorId: approvals.nodes[0].decidedBy.id, details: { version: 1, trusted: false, via: 'forge' } },
      ]);
      expect(approvals.nodes).toHaveLength(1);
    },
  );

  test.concurrent('each kind has its review, and each of several changes is decided on its own', async () => {
    const s = await world.scene();
    await s.define([
      { steps: [step('a'), step('b'), step('c')] },
      { kind: 'plugin', name: 'pack', version: '1' },
    ]);
    const forge = new Forge(world, s);
    const runId = await forge.begin([
      [
        propose({
          kind: 'workflow',
          name: 'main',
          model: 'small',
          steps: [step('a'), step('b', 'new words'), step('d')],
        }),
        propose({ kind: 'plugin', name: 'pack', version: '2', description: 'Better' }),
        propose(skill('tone', { plugin: 'pack' })),
      ],
    ]);
    const all = await Promise.all((await s.pending(runId, 3)).map(({ id }) => forge.look(id)));
    const [workflow, plugin, member] = ['workflow', 'plugin', 'skill'].map((kind) =>
      all.find(({ review }) => review.summary.includes(kind)),
    );
    expect(workflow.review.workflow.changes).toEqual([
      { id: 'b', change: 'changed', fields: ['prompt'] },
      { id: 'd', change: 'new', fields: [] },
      { id: 'c', change: 'removed', fields: [] },
    ]);
    expect(notesOf(workflow)).toContain('keep to version 1 until an admin trusts it');
    expect(tableOf(plugin)).toEqual({
      Name: ['pack', 'pack'],
      Description: [null, 'Better'],
      Version: ['1', '2'],
    });

    const many =
      'mutation ($all: [ApprovalSeen!]!) { decideApprovals(approvals: $all, decision: approve) { error { message } } }';
    const { decideApprovals } = await s.gql(many, { all: all.map(({ id }) => ({ id })) });
    expect(decideApprovals).toEqual(
      all.map(() => ({ error: { message: expect.stringContaining('on its own') } })),
    );
    await s.decide(workflow.id, 'approve');
    await s.decide(plugin.id, 'reject', { comment: 'Keep the version' });
    await s.decide(member.id, 'approve');
    expect((await forge.told(runId))[1]).toMatch(/not carried out.*Keep the version/);
    expect([
      await stored(s),
      await stored(s, 'pack', 'plugin'),
      await stored(s, 'tone', 'skill'),
    ]).toMatchObject([
      { version: 2, trusted: false, trustedVersion: 1 },
      { version: 1 },
      { document: { plugin: 'pack' } },
    ]);
    expect((await forge.look(workflow.id)).card.path).toBe('/workflows/main/edit?view=canvas');
  });

  test.concurrent(
    'an edit during the review is warned of and kept, and the model gets the new version',
    async () => {
      const s = await world.scene();
      await s.define([agent('main', { instructions: 'First' })]);
      const forge = new Forge(world, s);
      const asked = await forge.review(
        propose(agent('main', { instructions: 'Mine' })),
        propose(agent('main', { instructions: 'Theirs and mine' })),
      );
      expect(notesOf(asked)).not.toContain('has changed');
      await s.define([agent('main', { instructions: 'Theirs' })]);
      const later = await forge.look(asked.id);
      expect([notesOf(later), later.review.diff]).toEqual([
        expect.stringContaining('has changed since Forge read it'),
        expect.stringContaining('-instructions: Theirs'),
      ]);

      await s.decide(asked.id, 'approve');
      const [again] = await s.pending(asked.runId);
      expect(forge.request.toolResults).toEqual([
        expect.stringMatching(/Nothing was done[^]*version 2[^]*instructions: Theirs/),
      ]);
      expect([(await forge.look(asked.id)).card.type, (await stored(s)).version]).toEqual(['refused', 2]);
      await forge.allow(again);
      expect(await stored(s)).toMatchObject({ version: 3, document: { instructions: 'Theirs and mine' } });
    },
  );

  test.concurrent(
    'so is an edit between its reading and its proposal, and a deletion and return',
    async () => {
      const s = await world.scene();
      await s.define([agent('main')]);
      const forge = new Forge(world, s);
      await forge.ask([call('get_definition', { name: 'main' })]);
      await s.define([agent('main', { instructions: 'Theirs' })]);
      const mine = propose(agent('main', { instructions: 'Mine' }));
      expect(await forge.ask([mine])).toEqual([
        expect.stringMatching(/changed it since you read it[^]*Theirs/),
      ]);

      const asked = await forge.review(mine);
      await s.gql('mutation { deleteDefinition(name: "main") }');
      for (const instructions of ['Another', 'Another, edited'])
        await s.define([agent('main', { instructions })]);
      expect((await forge.allow(asked)).card.type).toBe('refused');
      expect((await stored(s)).document.instructions).toBe('Another, edited');
    },
  );

  test.concurrent('typing something else denies the review, and Forge hears of both', async () => {
    const s = await world.scene();
    const forge = new Forge(world, s);
    const asked = await forge.review(propose(agent('first')));
    await expect(forge.send(' ')).rejects.toMatchObject(refusal('BAD_INPUT'));
    expect((await forge.look(asked.id)).status).toBe('pending');

    await forge.does(propose(agent('second')));
    expect([(await forge.look(asked.id)).status, await s.status(asked.runId)]).toEqual([
      'rejected',
      'rejected',
    ]);
    expect(JSON.stringify(forge.request.messages)).toMatch(/name: first.*another message was sent instead/);
    await expect(s.decide(asked.id, 'approve')).rejects.toMatchObject(refusal('ALREADY_DECIDED'));
    await expect(stored(s, 'first')).rejects.toMatchObject(refusal('NOT_FOUND'));
  });

  test.concurrent(
    'an import is whole, is held to its plan, and stops at hidden members and at trust',
    async () => {
      const s = await world.scene();
      const forge = new Forge(world, s, { key: (await s.person('builder')).key });
      const first = await forge.does(importOf('pack', '1', { tone: 'Be kind.', old: 'Gone soon.' }));
      expect(first.card).toMatchObject({ verb: 'Imported', path: '/plugins/pack' });

      const update = importOf('pack', '2', { tone: 'Be kinder.' });
      const asked = await forge.review(update);
      expect(asked.review.import.members.map(({ name, action }: any) => `${name} ${action}`)).toEqual([
        'pack update',
        'tone update',
        'old remove',
      ]);
      expect(asked.review.import.files.at(-1).diff).toContain('-Be kind.\n+Be kinder.');
      await s.define([skill('old', { plugin: 'pack' })]);
      expect(notesOf(await forge.look(asked.id))).toContain('has changed');
      expect(await forge.allow(asked)).toMatchObject({
        card: { type: 'refused' },
        told: expect.stringContaining('skill/old is at version 2'),
      });
      await s.define([skill('tone', { plugin: 'pack', body: 'Edited since.' })]);
      expect(await forge.ask([update])).toEqual([expect.stringMatching(/since you read it[^]*Edited since/)]);

      await s.define([skill('classified', { plugin: 'pack', visibility: 'private' })]);
      const blocked = await forge.review(update);
      expect(notesOf(blocked)).toContain('not shared with you');
      const refused = await forge.allow(blocked);
      expect(refused.card.type).toBe('refused');
      expect(JSON.stringify(refused)).not.toContain('classified');

      // Not even for an admin, who could do it directly.
      await s.gql('mutation { trustDefinition(kind: plugin, name: "pack") { id } }');
      expect(await new Forge(world, s).ask([update])).toEqual([expect.stringContaining('is trusted')]);
      expect(await stored(s, 'pack', 'plugin')).toMatchObject({ version: 1 });
    },
  );

  test.concurrent('the command line chats with it, shows the review and allows it', async () => {
    const s = await world.scene();
    new Forge(world, s);
    const cli = cliFor(world.stack, s.key);
    const run = await cli.json([
      'chat',
      'forge',
      planned('Make an agent', [propose(agent('main', { instructions: 'Be brief.' }))]),
    ]);
    const [{ id }] = await s.pending(run.id);
    expect((await cli(['approvals', 'get', id])).stdout).toMatch(
      /Create the agent main[^]*\+instructions: Be brief\./,
    );
    await cli.json(['approvals', 'approve', id]);
    await s.ended(run.id);
    expect(await cli.json(['list', 'agent'])).toMatchObject([{ name: 'main', trusted: false }]);
  });
}
