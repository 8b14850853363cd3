import type { Meter } from './meter';

/**
 * Stands in for one of CEL's own functions where the library's gives a wrong result. A method's receiver is the first
 * argument. Undefined leaves the call to the library.
 */
export type Overload = (args: unknown[], meter: Meter) => unknown;

/** A function that Forge adds, or wholly replaces. */
export type Helper = (args: unknown[], meter: Meter) => unknown;
