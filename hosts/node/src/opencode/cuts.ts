// opencode stores a response that was cut. The message that pawl adds after it says so, and later requests leave it out.

/** The metadata of that message. */
export interface CutMark {
  /** The ids of the calls that the response had started before the cut. */
  pawlCut: string[];
}

export interface StoredMessage {
  id: string;
  isResponse: boolean;
  metadata?: Partial<CutMark>;
}

/** The calls that each cut response had started, by that response's id. */
export function cutsIn(messages: StoredMessage[]): Map<string, string[]> {
  const cuts = new Map<string, string[]>();
  let response: string | undefined;
  for (const { id, isResponse, metadata } of messages) {
    if (isResponse) response = id;
    else if (response && metadata?.pawlCut) cuts.set(response, metadata.pawlCut);
  }
  return cuts;
}

/** What stays of a cut response: the model must know of the calls that it started, and vendors want the reasoning before them. */
export const beforeCut = <Part>(parts: Part[], started: string[], callOf: (part: Part) => string | undefined): Part[] =>
  parts.slice(0, parts.findLastIndex((part) => started.includes(callOf(part) ?? "")) + 1);
