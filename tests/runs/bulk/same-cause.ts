import { cliFor } from '../../cli/helpers';
import type { World } from '../../support/world';

const ANSWER = `mutation ($ids: [ID!]!, $decision: Decision!) {
  answerUnknownOutcomes(ids: $ids, decision: $decision) { approval { status } error { message } } }`;

export function sameCause(world: World): void {
  test.concurrent('are listed, and only those that were listed are answered', async () => {
    const server = await world.api((_, response) => void response.destroy());
    const s = await world.scene();
    const forge = cliFor(world.stack, s.key);
    const admin = await s.person('admin');
    const steps = [{ id: 'pay', http: { method: 'POST', url: `${server.url}/pay/{{input}}` } }];
    await s.define([{ steps }, { name: 'other', steps }]);
    const ask = async (input: string, name = 'main') => (await s.pending(await s.start({ name, input })))[0];
    const [one, two, other] = [await ask('1001'), await ask('1002'), await ask('1003', 'other')];

    const unattended = await forge(['approvals', 'answer', '--like', two.id, '--done', '--json']);
    expect(unattended.json.error).toMatchObject({
      code: 'CONFIRMATION_REQUIRED',
      details: { ids: [one.id, two.id] },
    });
    expect(unattended.stderr).toMatch(/2 calls of main, step pay[^]*pay\/1001[^]*pay\/1002/);
    await expect(s.gql(ANSWER, { ids: [one.id, other.id], decision: 'approve' })).rejects.toThrow(
      'different causes',
    );

    const late = await ask('1004');
    await s.decide(two.id, 'reject', {}, { key: admin.key });
    expect(await forge(['approvals', 'answer', one.id, two.id, '--done', '--json'])).toMatchObject({
      status: 1,
      json: [
        { approval: { status: 'takenAsDone' } },
        { error: { message: `${admin.name} already rejected this.` } },
      ],
    });
    expect((await s.ended(one.runId)).status).toBe('succeeded');
    const like = 'query ($id: ID!) { unknownOutcomesLike(id: $id) { total nodes { id } } }';
    expect((await s.gql(like, { id: one.id })).unknownOutcomesLike).toEqual({
      total: 1,
      nodes: [{ id: late.id }],
    });
    expect(server.requests).toHaveLength(4);
  });
}
