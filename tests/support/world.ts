import { type HttpHandler, type HttpServer, startHttpServer } from './http-server';
import { type ModelScript, type ModelServer, startModelServer } from './model-server';
import { Scene, type SceneOptions } from './scene';
import { type Stack, type StackOptions, startStack } from './stack';
import { operator } from './people';

/** A stack with a scripted model, shared by the tests of a file. */
export class World {
  readonly scripts = new Map<string, ModelScript>();
  stack!: Stack;
  model!: ModelServer;
  operatorCookie = '';
  private readonly apis: HttpServer[] = [];
  private readonly scenes: Scene[] = [];

  async open({ env, ...options }: StackOptions): Promise<void> {
    this.model = await startModelServer((request) =>
      (this.scripts.get(request.model) ?? (() => 'ok'))(request),
    );
    this.stack = await startStack({ ...options, env: { FORGE_AI_BASE_URL: this.model.url, ...env } });
    this.operatorCookie = (await operator(this.stack)).cookie;
  }

  /** A workspace for one test, so that tests can run side by side. */
  async scene(options: SceneOptions = {}): Promise<Scene> {
    const scene = new Scene(this, `scene-${this.scenes.length + 1}`);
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

  async close(options?: { isLast: boolean }): Promise<void> {
    const faults = this.stack?.logs().match(/^.*(An activity failed|failed unexpectedly).*$/gm) ?? [];
    await this.stack?.stop(options);
    await Promise.all([
      this.model?.close(),
      ...this.apis.map((api) => api.close()),
      ...this.scenes.map((scene) => scene.billing?.close()),
    ]);
    if (faults.length > 0) throw new Error(`The worker logged faults of its own:\n${faults.join('\n')}`);
  }
}

export function useWorld(options: StackOptions = {}): World {
  const world = new World();
  beforeAll(() => world.open(options));
  afterAll(() => world.close());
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
