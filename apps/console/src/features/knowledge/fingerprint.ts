/** Goes in a citation's link, so that the document's page can tell whether that number still has the same words. */
export function fingerprintOf({ number, text }: { number: number; text: string }): string {
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, 31) + text.charCodeAt(at)) >>> 0;
  return `${number}-${hash.toString(36)}`;
}
