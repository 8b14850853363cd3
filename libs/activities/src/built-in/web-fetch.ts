import { fetchPage } from '@forge/clients';
import { describeRequest, LIMITS, parseHttpUrl } from '@forge/domain';
import { z } from 'zod';
import { convert } from '../converters/convert';
import { partOf } from './page-part';
import { calledByModel, defineTool, ToolError } from './tool';

export const webFetch = defineTool({
  description:
    'Gets a web page as Markdown, without running its scripts. JSON and text come as they are, and anything else is saved as a file of this run. A long page comes in parts.',
  args: z.strictObject({
    url: z.string().trim().describe('Starts with https:// or http://'),
    offset: z.int().min(0).optional().describe('The character to start at, to read on in a long page'),
    maxChars: z.int().min(1).optional().describe(`How much to return. Default: ${LIMITS.pageChars}`),
    full: z.boolean().optional().describe('Keep the menus, sidebars and footer around an article too'),
  }),
  readOnly: true,
  async run({ url: address, offset = 0, maxChars, full = false }, work, signal) {
    const page = await fetchPage(
      parseHttpUrl(address),
      work.activity.platform.settings.outboundAllow,
      signal,
    );
    const url = page.url.href;
    const part = (text: string): { text: string } => ({
      text: partOf(text, offset, maxChars ?? (calledByModel(work) ? LIMITS.pageChars : Infinity)),
    });
    switch (page.kind) {
      case 'failed':
        throw new ToolError(`${describeRequest({ method: 'GET', url })}: ${page.why}`);
      case 'text':
        return part(page.text);
      case 'file': {
        const { mediaType, content } = page;
        const files = [{ name: page.url.pathname, mediaType, content }];
        return { text: '', structured: { mediaType, size: content.length }, files };
      }
      case 'html': {
        const reply = await convert('page', { url, bytes: page.bytes, charset: page.charset, full }, signal);
        if ('error' in reply) throw new ToolError(`The page could not be read. ${reply.error}`);
        return part(reply.output);
      }
    }
  },
});
