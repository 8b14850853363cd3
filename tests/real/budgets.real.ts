import { crowdABudget } from '../runs/completions/budgets';
import { useWorld } from '../support/world';

const world = useWorld({ workers: 2 });

it('lets no 50 runs at once, on two workers, pass a budget', () => crowdABudget(world, 50, 20), 240_000);
