/** A value, template or expression that cannot be used. The message is written for users. */
export class ValueError extends Error {
  override readonly name = 'ValueError';
}
