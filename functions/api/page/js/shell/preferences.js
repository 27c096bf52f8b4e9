// Language and theme follow the browser until the user chooses.

import { byId } from "../core/dom.js";
import { locale, translatePage } from "../core/words.js";

export function applyPreferences() {
  const root = document.documentElement;
  root.dataset.theme = localStorage.getItem("theme") ?? "";
  byId("theme", HTMLElement).onclick = () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    // Choosing what the system has goes back to following it.
    const other = (root.dataset.theme || system) === "dark" ? "light" : "dark";
    root.dataset.theme = other === system ? "" : other;
    localStorage.setItem("theme", root.dataset.theme);
  };
  for (const button of document.querySelectorAll("[data-action=language]")) {
    button.addEventListener("click", () => {
      localStorage.setItem("locale", locale === "tr" ? "en" : "tr");
      location.reload();
    });
  }
  translatePage();
}
