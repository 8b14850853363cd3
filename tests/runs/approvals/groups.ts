import { importOver, onDefinition, planImport } from '../../definitions/helpers';
import type { Scene } from '../../support/scene';
import { until } from '../../support/until';
import type { World } from '../../support/world';

const it = test.concurrent;

export const group = (name: string, ...people: { email: string }[]) => ({
  kind: 'group',
  name,
  members: people.map(({ email }) => email),
});

async function titlesOf(s: Scene, { key }: { key: string }): Promise<string[]> {
  const { notifications } = await s.gql('{ notifications { nodes { title } } }', {}, { key });
  return notifications.nodes.map(({ title }: any) => title);
}

export function groups(world: World): void {
  it('shares with a group and tells it, for as long as one is in it by name or by claim', async () => {
    const s = await world.scene();
    const [listed, claimed] = await Promise.all([
      s.person('member', 'listed'),
      s.person('member', 'claimed'),
    ]);
    const claim = (claims: string[]) =>
      world.stack.sql(
        'INSERT INTO claimed_groups VALUES ($1, $2) ON CONFLICT (user_id) DO UPDATE SET claims = $2',
        [claimed.userId, claims],
      );
    const sight = async ({ key }: { key: string }) => {
      const query = '{ definitions(kinds: [workflow, webhook]) { nodes { name } } runs { nodes { id } } }';
      const { definitions, runs } = await s.gql(query, {}, { key });
      return [definitions.nodes.length, runs.nodes.length];
    };
    await s.define([
      { ...group('Finance', listed), claim: 'fin' },
      {
        visibility: 'private',
        sharedWith: { group: 'Finance' },
        notify: { to: 'group:Finance', on: 'finished' },
        steps: [{ id: 'done', set: { ok: 'true' } }],
      },
      { kind: 'webhook', name: 'hook', target: 'main' },
    ]);
    await claim(['other', 'FIN']);
    expect(await sight(claimed)).toEqual([0, 0]);
    await claim(['other', 'fin']);

    expect((await s.ended(await s.start({}, { key: claimed.key }))).status).toBe('succeeded');
    for (const person of [listed, claimed]) {
      expect(await sight(person)).toEqual([2, 1]);
      await until(async () => (await titlesOf(s, person)).includes('main succeeded'));
    }

    await claim([]);
    await s.define([{ ...group('Finance'), claim: 'fin' }]);
    for (const person of [listed, claimed]) {
      expect(await sight(person)).toEqual([0, 0]);
      await expect(s.start({}, { key: person.key })).rejects.toMatchObject({ code: 'NOT_FOUND' });
    }
  });

  it('lets only an admin write a group, never by an import, and keeps one that is in use', async () => {
    const s = await world.scene();
    const builder = await s.person('builder');
    const { stack } = world;
    const as = { key: s.key };
    const main = { name: 'main', notify: 'group:finance', steps: [{ id: 'done', set: { ok: 'true' } }] };
    await s.define([group('finance'), main]);

    await expect(s.define([group('finance', builder)], builder.key)).rejects.toThrow(
      'only admins can change',
    );
    await expect(s.define([group('finance', { email: 'no@example.test' })])).rejects.toThrow('not a member');
    await expect(s.define([{ ...main, notify: 'group:finanse' }])).rejects.toThrow('Did you mean "finance"');
    expect((await importOver(stack, [group('finance', builder)], as)).items).toMatchObject([
      { action: 'skip', version: 1 },
    ]);
    expect((await planImport(stack, [group('other', builder)], as)).missing).toEqual([
      { kind: 'group', name: 'other' },
    ]);
    const { yaml } = await onDefinition(stack, 'exportDefinition', 'workflow/main', '{ yaml }', as);
    expect(yaml).toContain('# Also needs: group/finance');
    await expect(onDefinition(stack, 'deleteDefinition', 'group/finance', '', as)).rejects.toThrow(
      'group/finance is used by workflow/main',
    );
  });
}
