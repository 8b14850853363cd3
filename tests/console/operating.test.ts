import { useWorld } from '../support/world';
import { type Open, tabsOf } from './actions';
import { showsAgents } from './agent-view';
import { useBrowser } from './browser';
import { decides } from './deciding';
import { showsFiles } from './files';
import { chats } from './playground';

const world = useWorld({ console: true, env: { FORGE_OUTBOUND_ALLOW: '127.0.0.1' } });
const tabIn = tabsOf(world, useBrowser());

const open: Open = async (s, path, options) => {
  const page = await tabIn(s, options);
  await page.goto(path);
  return page;
};

describe('approvals', () => decides(world, open));
describe('the agent view', () => showsAgents(world, open));
describe('the Playground', () => chats(world, open));
describe("a run's requests and files", () => showsFiles(world, open));
