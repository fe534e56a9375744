// Light or dark: as the system says, unless the user chose the other.

const KEY = "ptolemy.theme";
const root = document.documentElement;
const system = matchMedia("(prefers-color-scheme: dark)");
const ofSystem = () => (system.matches ? "dark" : "light");

export const theme = () => root.dataset.theme;

/** Choosing the system's own theme goes back to following the system. */
export function switchTheme() {
  const next = theme() === "dark" ? "light" : "dark";
  if (next === ofSystem()) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, next);
  apply();
}

function apply() {
  root.dataset.theme = localStorage.getItem(KEY) ?? ofSystem();
  dispatchEvent(new Event("themechange"));
}

system.addEventListener("change", apply);
apply();
