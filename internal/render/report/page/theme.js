// The switch between light and dark. The browser remembers the choice where it may.
import { byId } from "./dom.js";

const THEME_KEY = "binsize-theme";

export function setUpTheme() {
  const { dataset } = document.documentElement;
  try {
    const saved = localStorage.getItem(THEME_KEY);
    if (saved) dataset.theme = saved;
  } catch {
    // A sandboxed frame has no storage.
  }
  byId("theme").addEventListener("click", () => {
    const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    dataset.theme = isDark ? "light" : "dark";
    try {
      localStorage.setItem(THEME_KEY, dataset.theme);
    } catch {
      // Without storage, the choice lasts until the page is closed.
    }
  });
}
