import { stringify } from 'yaml';
import { saveDraft, saying, stateOf } from '../drafts/helpers';
import type { World } from '../support/world';
import { call, Forge } from './forge';

export function drafting(world: World): void {
  test.concurrent('proposes a draft, its publishing and a roll-back, and trusts nothing itself', async () => {
    const s = await world.scene();
    const forge = new Forge(world, s);
    await s.define([saying('one')]);
    await saveDraft(s, [saying('two')]);
    const edit = call('propose_change', { yaml: stringify(saying('three')), draft: true });
    const asked = await forge.review(edit, call('get_definition', { name: 'main', version: 2 }), edit);
    expect(forge.request.toolResults[0]).toContain('has a draft, which this would replace');
    expect(asked.review.diff).toMatch(/-.*two.*\n\+.*three/);
    expect((await forge.allow(asked)).card).toMatchObject({ verb: 'Drafted', path: '/review/workflow/main' });

    const publishing = await forge.allow(await forge.review(call('publish_draft', { name: 'main' })));
    expect([publishing.card.verb, await stateOf(s)]).toMatchObject(['Asked to publish', { version: 1 }]);
    const { definition } = await s.gql('{ definition(name: "main") { publishRequest { runId } } }');
    await s.decideNext(definition.publishRequest.runId);
    expect(await stateOf(s)).toMatchObject({ trustedVersion: 3, draft: null });

    const back = await forge.review(call('roll_back', { name: 'main' }));
    expect(back.review.summary).toBe('Roll the workflow main back to version 1');
    await forge.allow(back);
    expect(await stateOf(s)).toMatchObject({ trustedVersion: 4, document: saying('one') });
  });
}
