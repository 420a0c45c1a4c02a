import { once } from "node:events";
import { lstat, readFile, readdir } from "node:fs/promises";
import { createConnection } from "node:net";
import { join } from "node:path";

import { COMMANDS } from "./commands.js";
import { folders, session } from "./locations.js";

// How long after a call's own timeout the broker may still answer. No timeout is longer than the second.
const GRACE_SECONDS = 10;
const MAX_SECONDS = 600;
const NEWLINE = 10;

export class DesktopError extends Error {
  name = "DesktopError";

  constructor({ code, message, hint = "", delivery = "none", details = {} }) {
    super(message);
    Object.assign(this, { code, hint, delivery, details });
  }
}

export class Desktop {
  #env;
  #agent;
  #idle = [];
  #open = new Set();

  constructor({ agent, env = process.env } = {}) {
    this.#env = env;
    this.#agent = (agent ?? (env.W3BS_DESKTOP_AGENT || "cli")).toLowerCase();
    if (!/^[a-z0-9][a-z0-9._-]{0,39}$/.test(this.#agent))
      throw new DesktopError({ code: "invalid", message: `${JSON.stringify(agent)} cannot be an agent's name.` });
    for (const name of Object.keys(COMMANDS)) {
      const [group, word] = name.split(" ");
      const method = (given, options) => this.call(name, given, options);
      if (word) (this[group] ??= {})[word] = method;
      else this[group] = method;
    }
  }

  async call(operation, given = {}, { signal } = {}) {
    signal?.throwIfAborted();
    const request = JSON.stringify({ operation, arguments: given, token: await this.#token() });
    const socket = await this.#take();
    const reply = await exchange(socket, request, given.timeout ?? MAX_SECONDS, signal, COMMANDS[operation]?.changes);
    this.#idle.push(socket.unref());
    if (!reply.ok) throw new DesktopError(reply.error);
    return reply.data;
  }

  close() {
    for (const socket of this.#open) socket.destroy();
  }

  /** It is read at each call, so that an agent added later works. */
  async #token() {
    const path = join(folders(this.#env).data, "tokens", this.#agent);
    return (this.#env.W3BS_DESKTOP_TOKEN || (await readFile(path, "utf8").catch(unlessMissing)))?.trim();
  }

  /** A connection carries one call at a time. */
  async #take() {
    for (let socket; (socket = this.#idle.pop()); ) if (socket.writable) return socket.ref();
    const socket = await connect(this.#env);
    this.#open.add(socket.on("close", () => this.#open.delete(socket)));
    return socket;
  }
}

function unlessMissing(error) {
  if (error.code !== "ENOENT") throw error;
}

/** To the session's broker. Outside any session, it is this user's only one. */
async function connect(env) {
  const { runtime } = folders(env);
  const folder = await lstat(runtime).catch(unlessMissing);
  if (folder && !(folder.isDirectory() && folder.uid === process.geteuid()))
    throw new DesktopError({ code: "denied", message: `${runtime} is not a folder of this user.` });
  const listed = folder ? (await readdir(runtime)).filter((name) => name.endsWith(".sock")) : [];
  const sockets = (session(env) ? [`${session(env)}.sock`] : listed).map((name) => createConnection(join(runtime, name)));
  await Promise.allSettled(sockets.map((socket) => once(socket.on("error", () => {}), "connect")));
  const live = sockets.filter((socket) => !socket.destroyed);
  if (live.length === 1) return live[0];
  for (const socket of live) socket.destroy();
  const hint = live.length ? "Set DISPLAY or WAYLAND_DISPLAY to choose one." : "Start it with `w3bs-desktop start`.";
  throw new DesktopError({ code: "unavailable", message: "The layer is not running in this desktop session.", hint });
}

/** Closing the connection is what cancels a call. */
function exchange(socket, request, seconds, signal, changes) {
  return new Promise((resolve, reject) => {
    const chunks = [];
    const settle = (how, value) => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
      socket.off("data", read).off("close", closed);
      if (how === reject) socket.destroy();
      how(value);
    };
    const lost = (code, message) => {
      const hint = "Check `w3bs-desktop status`, and check an action's effect before repeating it.";
      const fate = changes ? { code: "outcome_unknown", delivery: "unknown" } : { code };
      settle(reject, new DesktopError({ ...fate, message, hint }));
    };
    const read = (chunk) => {
      chunks.push(chunk);
      if (chunk.at(-1) === NEWLINE) settle(resolve, JSON.parse(Buffer.concat(chunks)));
    };
    const closed = () => lost("unavailable", "The broker closed the connection without a whole reply.");
    const abort = () => settle(reject, signal.reason);
    const timer = setTimeout(lost, (seconds + GRACE_SECONDS) * 1000, "timeout", "The broker did not answer in time.");
    if (signal?.aborted) return abort();
    signal?.addEventListener("abort", abort);
    socket.on("data", read).on("close", closed).write(`${request}\n`);
  });
}
