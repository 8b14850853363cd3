import type { Json } from '@forge/domain';
import {
  type Content,
  findRuns,
  mapPage,
  numberSteps,
  type Page,
  type Place,
  readContent,
  readNotices,
  type RunHead,
} from '@forge/services';
import { type Connection, toConnection } from '../graphql/connection';
import { byId, defineBatch, defineLoader } from '../graphql/loaders';

/** Carries its run's cursor down to the calls, so that streamed text stops exactly there. */
export type AsOf<T> = T & { asOf: number };

export function connectionAsOf<T>(page: Page<T>, asOf: number): Connection<AsOf<T>> {
  return toConnection(mapPage(page, (node) => ({ ...node, asOf })));
}

export const loadRun = defineLoader<RunHead>(async (ctx, ids) => byId(await findRuns(ctx, ids)));

export const loadStepNumber = defineBatch(numberSteps);

export const loadContent = defineBatch<Place, Json, Content>((ctx, places, content) =>
  readContent(ctx, content, places),
);

export const loadNotices = defineBatch(readNotices);
