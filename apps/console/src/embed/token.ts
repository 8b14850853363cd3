const STORED_AS = 'forge.visitor';

export function randomToken(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(24)), (byte) =>
    byte.toString(16).padStart(2, '0'),
  ).join('');
}

/** The visitor's, unless the browser denies this document storage. */
export function storedToken(): string | undefined {
  try {
    const token = localStorage.getItem(STORED_AS) ?? randomToken();
    localStorage.setItem(STORED_AS, token);
    return token;
  } catch {
    return undefined;
  }
}
