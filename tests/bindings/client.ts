// Prints what it gets, which test_typescript.py checks. It cancels its long call when its input ends.
import { Desktop, DesktopError } from "agentic-desktop-layer";

declare const process: any;
const desktop = new Desktop({ agent: "first" });
const codeOf = (error: unknown) => (error instanceof DesktopError ? error.code : (error as Error).name);

const [{ windows }, status] = await Promise.all([desktop.windows.list(), desktop.status()]);
const window = windows.find((each) => each.focused)!.id;
const typed = await desktop.keyboard.type({ window, text: "Grüße 😀" });
const { image } = await desktop.call("screen capture", { format: "png" });
const denied = await desktop.clipboard.get().catch(codeOf);
// @ts-expect-error
const invalid = await desktop.mouse.click({ button: "nose" }).catch(codeOf);

const cancelling = new AbortController();
process.stdin.resume().on("end", () => cancelling.abort());
const cancelled = await desktop.mouse.hold({ window, x: 5, y: 5, duration: 20 }, cancelling).catch(codeOf);
const absent = await new Desktop({ env: { W3BS_DESKTOP_HOME: "absent" } }).status().catch(codeOf);
const after = (await desktop.status()).state;
console.log(JSON.stringify([status.state, typed.verification, image?.slice(0, 5), denied, invalid, cancelled, absent, after]));
