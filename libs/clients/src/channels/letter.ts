import { firstLine } from '@forge/domain';
import { escapeUTF8 } from 'entities';

/** What a notification says. All but the link is plain text, and none of it may become markup. */
export interface Letter {
  /** The same for each attempt. */
  id: string;
  title: string;
  text: string;
  url: string;
}

const OPEN = 'Open in Forge';

// Slack refuses a message whose blocks hold more than this.
const SLACK_BLOCK_CHARS = 3000;
const SLACK_HEADER_CHARS = 150;

export function mailOf({ title, text, url }: Letter): { subject: string; text: string; html: string } {
  return {
    // A mail client would decode an encoded word, and so show what the title does not say.
    subject: firstLine(title).replaceAll('=?', '=\u200B?'),
    text: `${text}\n\n${OPEN}: ${url}\n`,
    html:
      `<p><strong>${escapeUTF8(title)}</strong></p><p style="white-space: pre-wrap">${escapeUTF8(text)}</p>` +
      `<p><a href="${escapeUTF8(url)}">${OPEN}</a></p>`,
  };
}

/** These three start Slack's links and mentions, such as <!channel>. */
function slackEscaped(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

/** Plain-text blocks, so that asterisks and colons stay as they are. `text` is what Slack's own alerts show. */
export function slackMessageOf({ title, text, url }: Letter): object {
  const plain = (words: string): object => ({ type: 'plain_text', text: words, emoji: false });
  // A piece never ends inside an escape.
  const split = (words: string, most: number): string[] =>
    slackEscaped(words.trim()).match(new RegExp(`[^]{1,${most}}(?<!&[a-z]{0,3})`, 'gu')) ?? [];
  const pieces = split(text, SLACK_BLOCK_CHARS);
  const [header = 'Forge'] = split(firstLine(title, SLACK_HEADER_CHARS), SLACK_HEADER_CHARS);
  return {
    text: slackEscaped(`${firstLine(title)}: ${firstLine(text, SLACK_BLOCK_CHARS / 5)}`),
    mrkdwn: false,
    unfurl_links: false,
    blocks: [
      { type: 'header', text: plain(header) },
      ...pieces.slice(0, 48).map((piece) => ({ type: 'section', text: plain(piece) })),
      { type: 'section', text: { type: 'mrkdwn', text: `<${slackEscaped(url)}|${OPEN}>`, verbatim: true } },
    ],
  };
}
