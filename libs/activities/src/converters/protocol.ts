import type { ParsedMessage } from '@forge/clients';
import {
  type DocumentFormat,
  type FileReading,
  type JsonObject,
  messageOf,
  type Reading,
} from '@forge/domain';

export interface Page {
  url: string;
  bytes: Uint8Array;
  /** As the header names it. */
  charset: string | undefined;
  /** Keep what surrounds the main text too. */
  full: boolean;
  /** Having no text is no fault, as in a mail that only carries a file. */
  mayBeEmpty?: boolean;
}

/** Each is a program of its own, `NAME.mjs` in the build. */
export interface Converters {
  page: { input: Page; output: string };
  document: {
    input: { format: Exclude<DocumentFormat, 'text'>; bytes: Uint8Array };
    output: Reading;
  };
  /** The one that is not: it is `document.mjs` too. */
  wholeDocument: { input: Converters['document']['input'] & { whole: true }; output: FileReading };
  message: { input: { source: Uint8Array }; output: ParsedMessage };
  chart: { input: JsonObject; output: { svg: string; warnings: string[] } };
}

export type ConverterName = keyof Converters;
export type Input<Name extends ConverterName> = Converters[Name]['input'];
export type Output<Name extends ConverterName> = Converters[Name]['output'];
export type Reply<Name extends ConverterName> = { output: Output<Name> } | { error: string };

/** Makes this process a converter: it takes one input and answers it. */
export function serve<Name extends ConverterName>(
  convert: (input: Input<Name>) => Output<Name> | Promise<Output<Name>>,
): void {
  const fail = (error: unknown): void => {
    const tooDeep = error instanceof RangeError && error.message.includes('call stack');
    process.send?.({ error: tooDeep ? 'It is nested too deeply.' : messageOf(error) });
  };
  const answer = async (input: Input<Name>): Promise<unknown> =>
    process.send?.({ output: await convert(input) });
  process.on('uncaughtException', fail).on('message', (input: Input<Name>) => void answer(input).catch(fail));
}
