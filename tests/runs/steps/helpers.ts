export const echo = (args: unknown) => args;
export const counter = (id: string) => ({ id, set: { n: `has(steps.${id}) ? steps.${id}.n + 1 : 1` } });
