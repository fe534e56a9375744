// What surrounds every page: navigation, the project picker, the theme switch and who is signed in.

import { address } from "./api.js";
import { fill, h } from "./dom.js";
import { words } from "./format.js";
import { icon } from "./icons.js";
import { onChange } from "./keyed.js";
import { PAGES, route } from "./router.js";
import { switchTheme, theme } from "./theme.js";
import { button, field, options } from "./ui.js";

export const brand = () => [h("img", { src: "/assets/icon.svg", alt: "", width: 24, height: 24 }), "Ptolemy"];

export function showFrame({ me, projects, session, signOut }) {
  const main = h("main", { tabindex: -1 });
  const links = PAGES.map((page) => h("a", { class: page.startsGroup && "starts-group" }, icon(page.name), page.title));
  const choices = h("select", {
    onfocus: projects.refresh,
    onchange: () => go(address(location.pathname, { project: choices.value }), { focus: false }),
  });
  const offer = onChange((names) => {
    fill(choices, options(names.length ? names.map((name) => [name, name]) : [["", "No projects"]])).disabled = !names.length;
  });
  const picker = field("Project", choices);
  picker.classList.add("picker");
  const skip = h("a.button.skip", { href: "#", onclick: (event) => (event.preventDefault(), main.focus()) }, "Skip to content");

  fill(document.body, skip, h("div.shell",
    h("header.rail", h("div.sidebar",
      h("a.brand", { href: "/" }, brand()),
      picker,
      h("nav.nav", { "aria-label": "Pages" }, links),
      h("div.account",
        h("div.who", h("div.clip.strong", { title: me.id }, me.id), h("div.muted.small", words(me.roles[0]))),
        themeSwitch(session),
        signOut && button("Sign out", { kind: "quiet", icon: "leave", iconOnly: true, onclick: signOut })))),
    main));

  function onShow(entry, project) {
    offer(projects.names);
    choices.value = project ?? "";
    PAGES.forEach((page, n) => {
      links[n].href = address(page.path, { project });
      links[n].ariaCurrent = page === entry ? "page" : null;
    });
  }
  addEventListener("focus", projects.refresh, { signal: session });
  const go = route({ main, me, projects, session, onShow });
}

function themeSwitch(signal) {
  const control = button("Switch theme", { kind: "quiet", iconOnly: true, onclick: switchTheme });
  const draw = () => fill(control, icon(theme() === "dark" ? "sun" : "moon"));
  addEventListener("themechange", draw, { signal });
  return draw();
}
