import type { Code, Commands, Methods } from "./commands.js";

export type * from "./commands.js";

/** A call that the layer refused, or that failed. */
export class DesktopError extends Error {
  code: Code | (string & {});
  hint: string;
  /** Repeat an action only if this is `none`. */
  delivery: "none" | "partial" | "complete" | "unknown";
  details: Record<string, unknown>;
}

/** The command line's groups and commands as methods. It connects at the first call. */
export class Desktop {
  /** The agent is by default `W3BS_DESKTOP_AGENT`, or else `cli`. */
  constructor(options?: { agent?: string; env?: Record<string, string | undefined> });
  call<Name extends keyof Commands>(
    operation: Name,
    given: Commands[Name]["arguments"],
    options?: { signal?: AbortSignal },
  ): Promise<Commands[Name]["result"]>;
  /** Ends the calls that are under way, and releases held keys and buttons. */
  close(): void;
}
export interface Desktop extends Methods {}
