import { freePort } from '@forge/host';
import { type HttpHandler, type HttpServer, startHttpServer } from './http-server';
import { type ModelScript, type ModelServer, startModelServer } from './model-server';
import { Scene, type SceneOptions } from './scene';
import type { ShelvedWorld } from './shelf';
import { type Stack, type StackOptions, startStack } from './stack';
import { operator } from './people';

interface WorldOptions extends StackOptions {
  /** The tests change more than their own workspaces, so the stack serves no other file. Default false. */
  alone?: boolean;
}

/** A stack with a scripted model, shared by the tests of a file. */
export class World {
  readonly scripts = new Map<string, ModelScript>();
  stack!: Stack;
  model!: ModelServer;
  operatorCookie = '';
  private readonly apis: HttpServer[] = [];
  private readonly scenes: Scene[] = [];
  private scenesSoFar = 0;

  async open({ env, ...options }: StackOptions, shelved?: ShelvedWorld): Promise<void> {
    this.model = await startModelServer(
      (request) => (this.scripts.get(request.model) ?? (() => 'ok'))(request),
      shelved?.modelPort ?? (await freePort()),
    );
    this.stack = await startStack(
      { ...options, env: { FORGE_AI_BASE_URL: this.model.url, ...env } },
      shelved?.stack,
    );
    this.operatorCookie = shelved?.operatorCookie ?? (await operator(this.stack)).cookie;
    this.scenesSoFar = shelved?.scenesSoFar ?? 0;
  }

  /** A workspace for one test, so that tests can run side by side. */
  async scene(options: SceneOptions = {}): Promise<Scene> {
    const scene = new Scene(this, `scene-${++this.scenesSoFar}`);
    this.scenes.push(scene);
    await scene.open(options);
    return scene;
  }

  /** An outside API, which is closed with the world. */
  async api(handle: HttpHandler, address?: string): Promise<HttpServer> {
    const server = await startHttpServer(handle, address);
    this.apis.push(server);
    return server;
  }

  close(options?: { isLast: boolean }): Promise<void> {
    return this.end(async () => this.stack?.stop(options));
  }

  /** Like `close`, but the stack runs on, for another file to `open`. */
  shelve(): Promise<ShelvedWorld | undefined> {
    const { operatorCookie, scenesSoFar } = this;
    const modelPort = Number(new URL(this.model.url).port);
    return this.end(() =>
      this.stack.shelve().then(
        (stack) => ({ stack, modelPort, operatorCookie, scenesSoFar }),
        // Deleting a workspace can lose a deadlock to a run that is still going.
        async () => void (await this.stack.stop()),
      ),
    );
  }

  private async end<T>(endStack: () => Promise<T>): Promise<T> {
    const faults = this.stack?.logs().match(/^.*(An activity failed|failed unexpectedly).*$/gm) ?? [];
    const result = await endStack();
    await Promise.all([
      this.model?.close(),
      ...this.apis.map((api) => api.close()),
      ...this.scenes.map((scene) => scene.billing?.close()),
    ]);
    if (faults.length > 0) throw new Error(`The worker logged faults of its own:\n${faults.join('\n')}`);
    return result;
  }
}

/** Enough files use these to be worth a stack that idles between them. */
const COMMON_SETTINGS = [{}, { FORGE_OUTBOUND_ALLOW: '127.0.0.1' }].map((env) => JSON.stringify(env));

/** A world for a test file. With common settings, it takes over the warm stack of an earlier file. */
export function useWorld({ alone = false, ...options }: WorldOptions = {}): World {
  const world = new World();
  const settings = () => JSON.stringify(options.env ?? {});
  // A shelved stack is never cleared away, which would leave litter on servers that are not ours.
  const isEmbedded = !process.env.DATABASE_URL && !process.env.TEMPORAL_ADDRESS;
  const shelf = () =>
    isEmbedded && !alone && options.workers !== 0 && COMMON_SETTINGS.includes(settings())
      ? globalThis.shelf
      : undefined;

  beforeAll(async () => {
    const shelved = shelf()?.worlds.get(settings());
    shelf()?.worlds.delete(settings());
    const isUsable = shelved && (await freePort(shelved.modelPort)) === shelved.modelPort;
    await world.open(options, isUsable ? shelved : undefined);
  });
  afterAll(async () => {
    const shelved = await (shelf()?.hasFailed === false ? world.shelve() : world.close());
    if (shelved) shelf()?.worlds.set(settings(), shelved);
  });
  return world;
}

/** A promise that a test resolves, to hold a model or a tool at a chosen moment. */
export function gate<T = void>(): Promise<T> & { open(value: T): void } {
  let open!: (value: T) => void;
  return Object.assign(new Promise<T>((resolve) => (open = resolve)), { open });
}

export function never(): Promise<never> {
  return new Promise(() => undefined);
}
