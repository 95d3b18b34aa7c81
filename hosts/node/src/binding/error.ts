/** Why a call failed. Nothing that it wrote is kept. */
export class PawlError extends Error {
  override name = "PawlError";

  /** `invalid`, `not-found`, `busy`, `store`, `damaged`, `newer-format`, `changed`, or `trap` if the component crashed. */
  readonly kind: string;

  constructor(kind: string, message: string, options?: ErrorOptions) {
    super(message, options);
    this.kind = kind;
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const isBusy = (error: unknown): boolean => error instanceof PawlError && error.kind === "busy";
