// Which of the three columns show. On a narrow screen the sides cover the chat, which is then inert.

import { byId } from "../core/dom.js";

const app = byId("app", HTMLElement);
const sidebar = byId("sidebar", HTMLElement);
const panel = byId("panel", HTMLElement);
const show = byId("show-chats", HTMLElement);
const hide = byId("hide-chats", HTMLElement);
/** `layout.css` has the same width. */
const narrow = matchMedia("(max-width: 899px)");
const fitsAll = matchMedia("(min-width: 1440px)");
/** @type {boolean | null} Null leaves it to the room that there is. */
let wantsSidebar = null;

export function isCramped() {
  return narrow.matches;
}

/** @param {boolean} isOpen */
export function setPanel(isOpen) {
  panel.hidden = !isOpen;
  if (isOpen && wantsSidebar) wantsSidebar = null;
  draw();
}

export function closeDrawer() {
  if (narrow.matches && wantsSidebar) setSidebar(false);
}

/** @param {boolean} isOpen */
function setSidebar(isOpen) {
  wantsSidebar = isOpen;
  draw();
  (isOpen ? hide : show).focus();
}

function draw() {
  const hasSidebar =
    wantsSidebar ?? (!narrow.matches && (Boolean(panel.hidden) || fitsAll.matches));
  sidebar.hidden = !hasSidebar;
  show.hidden = hasSidebar;
  app.classList.toggle("has-drawer", narrow.matches && hasSidebar);
  byId("chat", HTMLElement).inert = narrow.matches && (hasSidebar || !panel.hidden);
}

show.onclick = () => setSidebar(true);
hide.onclick = () => setSidebar(false);
byId("scrim", HTMLElement).onclick = closeDrawer;
fitsAll.onchange = draw;
narrow.onchange = () => {
  wantsSidebar = null;
  draw();
};
addEventListener("keydown", ({ key }) => {
  if (key !== "Escape" || document.querySelector("dialog[open]")) return;
  if (app.matches(".has-drawer")) closeDrawer();
  else if (!panel.hidden) byId("close-panel", HTMLElement).click();
});
draw();
