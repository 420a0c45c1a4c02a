// Shows the scenes and windows that the page already holds. It reaches nothing outside the page.

const NOTE = "Hello from an agent.\n\nI can type here only while your switch is on.\n\nTake over, or open the menu and stop me.";
const KEY_MS = 40;
const REFUSED = "Keys are released, and every further call is refused.";
const SCREENSHOT = "This is a screenshot of the real window. Choose it to see it at full size.";
// By button: the next scene, and what to say of it.
const STEPS = {
  enable: ["enabling", "Enabling always asks you. The layer keeps agents away from this prompt."],
  resume: ["resuming", "Resuming asks you too."],
  allow: ["enabled", "Enabled. An imaginary agent writes a note. Take over, or stop it from the menu."],
  take_over: ["paused", "Paused. On a real desktop, you take over by using the mouse or the keyboard while an agent does."],
  disable: ["disabled", `Disabled. ${REFUSED}`],
  stop_all: ["disabled", `Stopped. ${REFUSED}`],
  quit: ["disabled", "Disabled. On a real desktop, the switch would now leave the panel."],
};
const DENIALS = {
  enabling: ["disabled", "Denied. Access stays disabled."],
  resuming: ["paused", "Denied. Agents stay paused."],
};

const screen = document.querySelector(".screen");
const narration = document.querySelector(".narration");
const text = screen.querySelector(".text");
const takeOver = screen.querySelector("[value=take_over]");
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
let scene = "disabled";
let sceneWords = narration.textContent;
let nextKey;

const part = (selector) => screen.querySelector(`[data-scene=${scene}] ${selector}`);
const openWindow = () => screen.querySelector(".window:not([hidden])");

// As in the product, an agent's input waits while the menu is open.
function type() {
  clearTimeout(nextKey);
  if (scene !== "enabled" || !part(".menu").hidden || text.textContent === NOTE) return;
  text.textContent = reducedMotion.matches ? NOTE : NOTE.slice(0, text.textContent.length + 1);
  nextKey = setTimeout(type, KEY_MS);
}

function setMenu(open) {
  part(".menu").hidden = !open;
  part(".switch").ariaExpanded = open;
  takeOver.hidden = open || scene !== "enabled";
  type();
}

// With no name, it closes the one that is open.
function setWindow(name) {
  for (const each of screen.querySelectorAll(".window")) each.hidden = each.dataset.window !== name;
  setMenu(false);
  (openWindow()?.querySelector("[value=close]") ?? part("[value=deny]") ?? part(".switch")).focus();
  narration.textContent = name ? SCREENSHOT : sceneWords;
}

function play([next, words]) {
  if (next === "enabling") text.textContent = "";
  scene = next;
  for (const each of screen.querySelectorAll("[data-scene]")) each.hidden = each.dataset.scene !== scene;
  sceneWords = words;
  setWindow();
}

function moveInMenu(step) {
  setMenu(true);
  const entries = [...part(".menu").querySelectorAll("button:enabled")];
  const place = entries.indexOf(document.activeElement);
  entries.at(place < 0 ? Math.min(step, 0) : (place + step) % entries.length).focus();
}

screen.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (!button) {
    if (!target.closest(".menu")) setMenu(false);
  } else if (button.matches(".switch")) setMenu(part(".menu").hidden);
  else if (button.value === "deny") play(DENIALS[scene]);
  else if (button.value in STEPS) play(STEPS[button.value]);
  else if (button.value === "close") setWindow();
  else setWindow(button.value);
});

screen.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step && event.target.closest(".switch, .menu")) {
    event.preventDefault();
    moveInMenu(step);
  } else if (event.key === "Escape" && !part(".menu").hidden) {
    setMenu(false);
    part(".switch").focus();
  } else if (event.key === "Escape" && openWindow()) setWindow();
  else if (event.key === "Escape" && scene in DENIALS) play(DENIALS[scene]);
});
