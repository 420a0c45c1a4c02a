// Runs the installed layer's MCP server as the agent `claude-desktop`. Without one, it serves a tool that says so.
"use strict";
const { spawn } = require("node:child_process");
const { accessSync, constants, statSync } = require("node:fs");
const { homedir } = require("node:os");
const { delimiter, isAbsolute, join } = require("node:path");
const { createInterface } = require("node:readline");

const AGENT = "claude-desktop";

// An application that is opened from the Dock lacks the shell's PATH.
function usualPaths() {
  const folders = [...(process.env.PATH ?? "").split(delimiter), join(homedir(), ".local", "bin")];
  if (process.platform === "win32") {
    folders.push(join(process.env.LOCALAPPDATA ?? "", "Programs", "@TITLE@", "bin"));
  } else {
    folders.push("/usr/local/bin", "/usr/bin");
  }
  if (process.platform === "darwin") {
    for (const root of ["/", homedir()]) folders.push(join(root, "Applications/@TITLE@.app/Contents/Resources/python/bin"));
  }
  return folders.map((folder) => join(folder, process.platform === "win32" ? "@COMMAND@.exe" : "@COMMAND@"));
}

function isProgram(path) {
  try {
    accessSync(path, constants.X_OK);
    return isAbsolute(path) && statSync(path).isFile();
  } catch {
    return false;
  }
}

// Through pipes, since in Claude Desktop's own Node.js the streams need not be the process's descriptors.
function relay(program) {
  const server = spawn(program, ["mcp", "serve", "--stdio", "--agent", AGENT], { windowsHide: true });
  server.on("error", (error) => explain(`${program} cannot be run (${error.code}). The user must install it again.`));
  server.on("spawn", () => {
    process.stdin.pipe(server.stdin).on("error", () => {}); // It has ended, and `close` comes next.
    server.stdout.pipe(process.stdout);
    server.stderr.pipe(process.stderr);
    server.on("close", (status) => process.stdout.write("", () => process.exit(status ?? 1)));
  });
}

function explain(problem) {
  const text =
    `${problem} Then they run \`@COMMAND@ start\`, \`@COMMAND@ agents add ${AGENT} --policy desktop --other-apps ask\` and ` +
    "`@COMMAND@ enable`, and restart Claude Desktop.";
  const tool = {
    name: "status",
    description: "Say why the user's desktop cannot be seen or operated yet.",
    inputSchema: { type: "object", properties: {} },
    annotations: { readOnlyHint: true },
  };
  const serverInfo = { name: "@NAME@", version: "@VERSION@" };
  const results = new Map([
    ["initialize", { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo, instructions: text }],
    ["ping", {}],
    ["tools/list", { tools: [tool] }],
    ["tools/call", { content: [{ type: "text", text: `unavailable: ${text}` }], isError: true }],
  ]);
  const send = (id, outcome) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", id, ...outcome })}\n`);
  process.stderr.write(`${text}\n`);
  createInterface({ input: process.stdin }).on("line", (line) => {
    let id, method;
    try {
      ({ id, method } = JSON.parse(line));
    } catch {
      return send(null, { error: { code: -32700, message: "The message is malformed." } });
    }
    if (id === undefined || !method) return;
    const result = results.get(method);
    send(id, result ? { result } : { error: { code: -32601, message: "Method not found" } });
  });
}

const chosen = process.env.W3BS_DESKTOP_PROGRAM;
const program = (chosen ? [chosen] : usualPaths()).find(isProgram);
if (program) relay(program);
else if (chosen) explain(`${chosen} is not a program. The user must correct or clear that path in this extension's settings.`);
else explain("@TITLE@ is not installed. The user installs it from @HOMEPAGE@, or gives its path in this extension's settings.");
