/** `revoked` needs a person to sign in again, `refused` a change to the credential, and `unavailable` may pass. */
type OAuthFault = 'revoked' | 'refused' | 'unavailable';

/** Its message holds no secret. */
export class OAuthFailure extends Error {
  constructor(
    readonly fault: OAuthFault,
    message: string,
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }
}
