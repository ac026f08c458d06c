/** Something in the data or the settings must change; the message says what. */
export class InputError extends Error {
  name = "InputError";

  /** @param {string} message @param {Record<string, any>} [details] facts from which to offer a fix */
  constructor(message, details = {}) {
    super(message);
    this.details = details;
  }
}

/** A download or a worker failed. The same call may well succeed if it is made again. */
export class EngineError extends Error {
  name = "EngineError";
}

/** @param {unknown} error */
export const messageOf = (error) => String(Object(error).message ?? error);
