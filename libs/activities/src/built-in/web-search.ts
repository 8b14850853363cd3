import { searchWeb } from '@forge/clients';
import { LIMITS } from '@forge/domain';
import { z } from 'zod';
import { defineTool, ToolError } from './tool';

const NOT_CONFIGURED =
  'web/search is not configured. The operator sets FORGE_SEARXNG_URL or BRAVE_SEARCH_API_KEY, and restarts the workers.';

export const webSearch = defineTool({
  description: 'Searches the web. Returns the title, the address and a snippet of each result.',
  args: z.strictObject({
    query: z.string().trim().min(1).max(400),
    count: z.int().min(1).max(LIMITS.searchResults).default(8).describe('The most results to return'),
    within: z.enum(['day', 'month', 'year']).optional().describe('Only pages of the last day, month or year'),
  }),
  readOnly: true,
  lacks: ({ search }) => (search ? undefined : NOT_CONFIGURED),
  async run(search, { activity }, signal) {
    const service = activity.platform.settings.search;
    if (!service) throw new ToolError(NOT_CONFIGURED);
    return { text: '', structured: { results: await searchWeb(service, search, signal) } };
  },
});
