import { join } from 'node:path';
import { linkTo, NoAnswer, RuntimeFailure, type RuntimeLink, type TurnEvent } from '@forge/clients';
import { type Redactor, redactorOf, type RuntimeDefinition } from '@forge/domain';
import { filledIn, type Platform, resolveSecrets, secretNamesIn, type Trust } from '@forge/services';
import { StepFailure } from '../failures';

/** A link to a runtime, with the events that it has sent and that nobody has taken yet. */
export class Connection {
  readonly link: RuntimeLink;
  readonly redact: Redactor;
  readonly name: string;
  private events: TurnEvent[] = [];
  private woken = false;
  private onWake?: () => void;

  private constructor(
    platform: Platform,
    workspaceId: string,
    { apiKey, env, ...definition }: RuntimeDefinition,
    readonly secrets: Map<string, string>,
    readonly signal: AbortSignal,
  ) {
    const { name, cwd } = definition;
    const folder = cwd ?? join(platform.settings.home, 'runtimes', workspaceId, name);
    const target = {
      ...definition,
      folder,
      apiKey: apiKey && secrets.get(apiKey.secret),
      env: filledIn(env, secrets),
    };
    const emit = (event: TurnEvent): void => {
      this.events.push(event);
      this.wake();
    };
    this.name = name;
    this.redact = redactorOf(secrets.values());
    this.link = linkTo(target, { signal, emit, wake: this.wake });
  }

  static async open(
    platform: Platform,
    workspaceId: string,
    definition: RuntimeDefinition,
    { signal, ...trust }: Trust & { signal: AbortSignal },
  ): Promise<Connection> {
    const { apiKey, env, url } = definition;
    const names = [...secretNamesIn(env), ...(apiKey ? [apiKey.secret] : [])];
    const secrets = await resolveSecrets(platform, workspaceId, names, {
      ...trust,
      to: url ? new URL(url) : undefined,
    });
    return new Connection(platform, workspaceId, definition, secrets, signal);
  }

  readonly wake = (): void => {
    this.woken = true;
    this.onWake?.();
  };

  /** Returns once something has happened, or after `ms`. */
  async idle(ms: number): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    if (!this.woken) await new Promise<void>((resolve) => (timer = setTimeout((this.onWake = resolve), ms)));
    clearTimeout(timer);
    this.woken = false;
  }

  take(): TurnEvent[] {
    return this.events.splice(0);
  }

  /** In the runtime's name, and without its secrets. */
  quote(message: string): string {
    return `The runtime ${this.name}: ${this.redact.text(message)}`;
  }

  /** What its refusal, or its silence before anything began, means for a step. Any other error stays as it is. */
  explain(error: unknown): unknown {
    if (error instanceof RuntimeFailure) return new StepFailure('runtime_error', this.quote(error.message));
    return error instanceof NoAnswer
      ? new StepFailure('runtime_error', this.quote(error.message), 'passing')
      : error;
  }
}
