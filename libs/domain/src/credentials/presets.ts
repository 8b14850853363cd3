export const CREDENTIAL_PRESETS = ['google', 'microsoft', 'github', 'slack'] as const;
export type CredentialPreset = (typeof CREDENTIAL_PRESETS)[number];

export const GRANTS = ['authorizationCode', 'clientCredentials', 'jwtBearer'] as const;
export type Grant = (typeof GRANTS)[number];

interface Preset {
  title: string;
  grants: Grant[];
  /** Either may hold `{tenant}`. */
  authorizeUrl: string;
  tokenUrl: string;
  hosts: string[];
  /** What the sign-in must ask for, or there would be no refresh token. */
  signInParams?: Record<string, string>;
  signInScopes?: string[];
  scopeSeparator?: string;
}

export const PRESETS: Record<CredentialPreset, Preset> = {
  google: {
    title: 'Google',
    grants: ['authorizationCode', 'jwtBearer'],
    authorizeUrl: 'https://accounts.google.com/o/oauth2/v2/auth',
    tokenUrl: 'https://oauth2.googleapis.com/token',
    hosts: ['*.googleapis.com', 'imap.gmail.com'],
    signInParams: { access_type: 'offline', prompt: 'consent' },
  },
  microsoft: {
    title: 'Microsoft',
    grants: ['authorizationCode', 'clientCredentials'],
    authorizeUrl: 'https://login.microsoftonline.com/{tenant}/oauth2/v2.0/authorize',
    tokenUrl: 'https://login.microsoftonline.com/{tenant}/oauth2/v2.0/token',
    hosts: ['graph.microsoft.com', 'outlook.office365.com'],
    // Asking for consent anew is refused where only an administrator may give it.
    signInParams: { prompt: 'select_account' },
    signInScopes: ['offline_access'],
  },
  github: {
    title: 'GitHub',
    grants: ['authorizationCode'],
    authorizeUrl: 'https://github.com/login/oauth/authorize',
    tokenUrl: 'https://github.com/login/oauth/access_token',
    hosts: ['api.github.com', 'uploads.github.com'],
  },
  slack: {
    title: 'Slack',
    grants: ['authorizationCode'],
    authorizeUrl: 'https://slack.com/oauth/v2/authorize',
    tokenUrl: 'https://slack.com/api/oauth.v2.access',
    hosts: ['slack.com', 'files.slack.com'],
    scopeSeparator: ',',
  },
};
