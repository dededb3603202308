/** A failure whose message tells the user all they need, so it is printed with no stack. */
export class CommandError extends Error {
  override readonly name = 'CommandError';
}
