import { firstLine, type Json, LIMITS, parseJsonText, withQuery } from '@forge/domain';
import { decodeHTML } from 'entities';
import { z } from 'zod';
import { textOfBody } from '../http/body';
import { describeFailure, sendHttp } from '../http/send';
import { redacted } from '../network';

const SNIPPET_CHARS = 1000;

type SearchService =
  { kind: 'searxng'; baseUrl: string } | { kind: 'brave'; baseUrl: string; apiKey: string };

export interface Search {
  query: string;
  count: number;
  within?: 'day' | 'month' | 'year';
}

type SearchResult = { title: string; url: string; snippet: string; published: string | null };

/** The service answered, but not with results. */
export class SearchFailed extends Error {}

interface Dialect {
  name: string;
  path: string;
  maxWords?: number;
  query(search: Search): Record<string, Json>;
  reply: z.ZodType<SearchResult[]>;
  /** What the operator should do about a status. */
  advice: Partial<Record<number, string>>;
}

const text = z.string().catch('');
const date = z.string().nullable().catch(null);
const markup = text.transform((html) => decodeHTML(html.replace(/<\/?strong>/g, '')));

const searxng: Dialect = {
  name: 'SearXNG',
  path: '/search',
  query: ({ query, within }) => ({ q: query, format: 'json', time_range: within ?? null }),
  reply: z
    .object({
      results: z.array(z.object({ title: text, url: text, content: text, publishedDate: date })),
      unresponsive_engines: z.array(z.array(z.string())).catch([]),
    })
    .transform(({ results, unresponsive_engines: silent }) => {
      // It answers 200 even when every engine behind it has failed, which must not pass for "nothing found".
      if (results.length === 0 && silent.length > 0) {
        const reasons = silent.map((engine) => engine.join(': ')).join('; ');
        throw new SearchFailed(`SearXNG found nothing, and these engines did not answer it: ${reasons}`);
      }
      return results.map(({ title, url, content, publishedDate }) => ({
        title,
        url,
        snippet: content,
        published: publishedDate,
      }));
    }),
  advice: {
    403: 'SearXNG answers so while its JSON format is off. The operator adds json to search.formats in its settings.yml.',
    404: 'The operator should check FORGE_SEARXNG_URL.',
  },
};

const braveResult = z.object({ title: markup, url: text, description: markup, page_age: date });

const brave: Dialect = {
  name: 'Brave Search',
  path: '/web/search',
  maxWords: 50,
  query: ({ query, count, within }) => ({
    q: query,
    count,
    text_decorations: false,
    freshness: within ? { day: 'pd', month: 'pm', year: 'py' }[within] : null,
  }),
  // `web` is left out when nothing was found.
  reply: z.object({ web: z.object({ results: z.array(braveResult) }).nullish() }).transform(({ web }) =>
    (web?.results ?? []).map(({ title, url, description, page_age }) => ({
      title,
      url,
      snippet: description,
      published: page_age,
    })),
  ),
  advice: { 401: 'The operator should check BRAVE_SEARCH_API_KEY.' },
};

/** Throws SearchFailed, or as `sendHttp` does. The operator chose the address, so it may be a private one. */
export async function searchWeb(
  service: SearchService,
  search: Search,
  signal: AbortSignal,
): Promise<SearchResult[]> {
  const [dialect, key] = service.kind === 'brave' ? [brave, service.apiKey] : [searxng];
  if (search.query.trim().split(/\s+/).length > (dialect.maxWords ?? Infinity))
    throw new SearchFailed(`${dialect.name} takes at most ${dialect.maxWords} words. Shorten the query.`);
  const base = service.baseUrl.replace(new RegExp(`${dialect.path}$`), '');
  const url = withQuery(new URL(base + dialect.path), dialect.query(search));
  const redact = (message: string): string => redacted(message, [key]);
  const reply = await sendHttp({
    method: 'GET',
    url,
    allowed: [url.hostname],
    timeoutMs: LIMITS.httpRequestMs,
    signal,
    redact,
    headers: { accept: 'application/json', ...(key && { 'x-subscription-token': key }) },
  });
  if (reply.status >= 400) {
    const advice = dialect.advice[reply.status];
    const failure = `${dialect.name} refused the search. ${describeFailure(reply, redact)}`;
    throw new SearchFailed(advice ? `${failure}\n${advice}` : failure);
  }

  const parsed = dialect.reply.safeParse(parseJsonText(textOfBody(reply) ?? ''));
  if (!parsed.success) {
    throw new SearchFailed(
      `The answer from ${url.host} is not ${dialect.name}'s. The operator should check its address.`,
    );
  }
  return parsed.data
    .filter((result) => result.url !== '')
    .slice(0, search.count)
    .map((result) => ({ ...result, snippet: firstLine(result.snippet.replace(/\s+/g, ' '), SNIPPET_CHARS) }));
}
