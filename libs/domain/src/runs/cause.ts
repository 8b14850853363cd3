const READ_CHARS = 2000;
const PATTERN_CHARS = 300;
const ATTEMPT = / \(attempt \d+\)/g;
const WORD = /[\p{L}\p{N}]+(?:[-_+@.,:][\p{L}\p{N}]+)*/gu;
/** A 503 is an outage and a 404 is not, so an answer's status is more than a number. */
const BEFORE_STATUS = /\b(?:HTTP|answered|status) $/;

function isParticular(word: string): boolean {
  // Such as 1001, ORD-7, an address, a hash that happens to have no digit, and cus_QxTbLmRw.
  return /[\p{N}@]|^[a-f]{8,}$|^[a-z]{2,8}_(?=.*[A-Z])[A-Za-z]{8,}$/u.test(word);
}

/** A failure's message without its ids and numbers. Failures with one code and one pattern have one cause. */
export function patternOfFailure(message: string): string {
  return message
    .slice(0, READ_CHARS)
    .replace(ATTEMPT, '')
    .replace(WORD, (word: string, at: number, text: string) => {
      const isStatus = /^[1-5]\d\d$/.test(word) && BEFORE_STATUS.test(text.slice(Math.max(0, at - 10), at));
      return isParticular(word) && !isStatus ? '#' : word;
    })
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .replace(/-?#(?:,? ?-?#)*/g, '#')
    .trim()
    .slice(0, PATTERN_CHARS)
    .toWellFormed();
}
