// Where the broker's socket and the tokens are, as in model/locations.py.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";

const PRODUCT = "agentic-desktop-layer";
const onMac = process.platform === "darwin";

export function folders(env) {
  const root = env.W3BS_DESKTOP_HOME?.replace(/^~(?=\/|$)/, homedir());
  if (root) return { data: join(root, "data"), runtime: join(root, "run") };
  if (onMac) {
    const data = join(homedir(), "Library/Application Support", PRODUCT);
    return { data, runtime: join(data, "run") };
  }
  const standard = `/run/user/${process.getuid()}`;
  return {
    data: join(env.XDG_DATA_HOME || join(homedir(), ".local/share"), PRODUCT),
    runtime: existsSync(standard) ? join(standard, PRODUCT) : `/tmp/${PRODUCT}-${process.getuid()}`,
  };
}

/** Empty outside any desktop session. */
export function session(env) {
  if (onMac) return "aqua";
  const x11 = env.DISPLAY ? `x11-${env.DISPLAY.replace(/^(unix)?:|\.\d+$/g, "")}` : "";
  return (env.WAYLAND_DISPLAY ? basename(env.WAYLAND_DISPLAY) : x11).replace(/[^\w.-]/g, "-");
}
