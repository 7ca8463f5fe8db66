// Light and dark: the system's choice until the user makes one.

import { el } from "./dom.js";
import { iconButton } from "./widgets.js";

const STORAGE_KEY = "bipoco.theme";
const systemDark = matchMedia("(prefers-color-scheme: dark)");
const changes = new EventTarget();
const root = document.documentElement;

export function themeButton() {
  root.dataset.theme = localStorage.getItem(STORAGE_KEY) ?? "system";
  return iconButton("theme", "Switch between light and dark", () => {
    const [system, opposite] = systemDark.matches ? ["dark", "light"] : ["light", "dark"];
    root.dataset.theme = ["system", system].includes(root.dataset.theme) ? opposite : "system";
    localStorage.setItem(STORAGE_KEY, root.dataset.theme);
    changes.dispatchEvent(new Event("change"));
  });
}

export function onThemeChange(callback, signal) {
  for (const source of [changes, systemDark]) source.addEventListener("change", callback, { signal });
}

/** The stylesheet's colours in a form that a canvas takes; `light-dark()` only resolves on an element. */
export function themeColors(...names) {
  const probe = document.body.appendChild(el("span"));
  const colors = names.map((name) => {
    probe.style.color = `var(--${name})`;
    return [name, getComputedStyle(probe).color];
  });
  probe.remove();
  return Object.fromEntries(colors);
}
