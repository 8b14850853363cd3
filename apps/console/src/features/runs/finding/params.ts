import { type FilterParams, isFilterParam } from '@forge/domain';

/** The filters of an address, without its page. */
export function filtersIn(search: Record<string, unknown>): FilterParams {
  return Object.fromEntries(
    Object.entries(search).filter(([name, value]) => value && isFilterParam(name)),
  ) as FilterParams;
}
