import { TestEnvironment } from 'jest-environment-node';
import { startBackground } from './background';
import type { Shelf } from './shelf';

const worlds: Shelf['worlds'] = new Map();

/** Jest loads this once in each of its workers, and makes one for each end-to-end test file. */
export default class EnvironmentWithShelf extends TestEnvironment {
  private readonly shelf: Shelf = { worlds, startBackground, hasFailed: false };

  override async setup(): Promise<void> {
    await super.setup();
    this.global.shelf = this.shelf;
  }

  handleTestEvent({ name }: { name: string }): void {
    if (name === 'test_fn_failure' || name === 'hook_failure') this.shelf.hasFailed = true;
  }
}
