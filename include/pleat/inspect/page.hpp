// The frame of a report's page: its style and its script, neither of which holds any text of the user's.
#pragma once

#include <string>

namespace pleat::detail {

inline constexpr const char* page_head = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width">
<title>pleat report</title>
<style>
  * { box-sizing: border-box }
  body { margin: 0; padding: 6px; height: 100vh; display: grid; gap: 6px; background: #e9ecf0; color: #1d2430;
         font: 13px/1.5 system-ui, sans-serif; grid-template: minmax(0, auto) minmax(45%, 1fr) / 4fr 5fr 7fr }
  body:not(:has(#profile)) { grid-template-rows: 0 1fr; row-gap: 0 }
  section { display: flex; flex-direction: column; min-width: 0; min-height: 0; background: white; border-radius: 6px }
  #graph, #loops { grid-row: 1 / 3 }
  #details { grid-area: 2 / 3 }
  header { display: flex; flex-wrap: wrap; gap: 2px 8px; align-items: center; padding: 5px 10px; border-bottom: 1px solid #e9ecf0 }
  h2 { margin: 0 auto 0 0; font-size: inherit }
  header button { font: inherit; border: 0; border-radius: 4px; padding: 0 6px; background: #e9ecf0; cursor: pointer }
  header button[aria-pressed=true] { background: #1d2430; color: white }
  .pane { flex: 1; overflow: auto; padding: 6px 10px; position: relative }
  .lines, svg, table { font: 12px/1.55 ui-monospace, monospace }
  .lines div { position: relative; margin-left: calc(var(--depth) * 12px); padding-left: 14px; white-space: pre }
  #explanations div { white-space: pre-wrap }
  .lines button { position: absolute; left: 0; width: 14px; height: 18px; padding: 0; border: 0; background: none; color: #687385; cursor: pointer }
  .lines button::before { content: "\25BE" }
  .lines button[aria-expanded=false]::before { content: "\25B8" }
  b { font-weight: normal; color: #7a3cb4 }
  [data-key] { cursor: pointer }
  .stage { color: #0b5cad; font-weight: bold }
  .variable { color: #a3480a }
  svg { display: block; margin: auto }
  text { text-anchor: middle; font-size: 11.5px }
  .edge { fill: none; stroke: var(--line, #aab3c0) }
  rect { fill: var(--lit, var(--kind)); stroke: #687385 }
  .inline rect { stroke-dasharray: 3 2 }
  .input { --kind: #e3e6eb } .inline { --kind: white } .fused { --kind: #d3efd9 } .root { --kind: #cfe3fa }
  header span { padding: 0 5px; border: 1px solid #aab3c0; border-radius: 4px; background: var(--kind); font-size: 11px }
  bdi { background: var(--lit, none) }
  p { margin: 0 }
  .timeline { position: relative; height: 70px; margin-bottom: 8px; border: solid #687385; border-width: 0 0 1px 1px }
  .span, .bar { display: block; background: var(--lit, #5b95d6) }
  .span { position: absolute; bottom: 0; min-width: 1px; min-height: 2px; box-shadow: inset -1px 0 #fff6 }
  .bar { height: 11px }
  table { border-collapse: collapse; white-space: pre; text-align: right }
  th { text-align: left; font-weight: normal }
  td { padding-left: 8px }
  td:nth-child(2) { min-width: 70px }
  tr:first-child { font: 11px system-ui, sans-serif; white-space: normal; color: #586273 }
  @media (max-width: 900px) { body { display: block; height: auto } section { max-height: 90vh; margin-bottom: 6px } }
</style>
<style id="light"></style>
<body>
)";

inline constexpr const char* page_script = R"(<script>
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const depthOf = line => Number(line.style.getPropertyValue('--depth'));
  const isOpen = line => line.querySelector('button')?.getAttribute('aria-expanded') !== 'false';
  const setOpen = (line, open) => line.querySelector('button')?.setAttribute('aria-expanded', open);
  let pinned;

  function light(key) {
    document.getElementById('light').textContent = key ? `.${key} { --lit: #ffd84d; --line: #e08a00 }` : '';
  }

  function refold(pane) {
    let closedAt = Infinity;
    for (const line of pane.children) {
      line.hidden = depthOf(line) > closedAt;
      if (!line.hidden) closedAt = isOpen(line) ? Infinity : depthOf(line);
    }
  }

  // Brings the line that a stage heads, or else its first mention, into view.
  function reveal(pane, key) {
    const uses = all(`[data-key=${key}]`, pane).filter(use => !use.matches('.span'));
    const isProduced = use => use.previousElementSibling?.textContent === 'produce';
    const isHeading = use => use.matches('.lines bdi:first-of-type') && depthOf(use.parentNode) === 0;
    const found = uses.find(isProduced) ?? uses.find(isHeading) ?? uses[0];
    if (!found) return;
    if (pane.matches('.lines')) {
      let depth = Infinity;
      for (let line = found.parentNode; line; line = line.previousElementSibling)
        if (depthOf(line) < depth) depth = depthOf(line), setOpen(line, true);
      refold(pane);
    }
    const [at, view] = [found, pane].map(each => each.getBoundingClientRect());
    pane.scrollBy(at.right > view.right || at.left < view.left ? at.left - view.left - view.width / 3 : 0,
                  at.top - view.top - view.height / 4);
  }

  addEventListener('pointerover', ({target}) => light(target.closest('[data-key]')?.dataset.key ?? pinned));

  addEventListener('click', ({target}) => {
    const section = target.closest('section'), here = target.closest('.pane');
    if (target.matches('.lines button')) {
      setOpen(target.parentNode, !isOpen(target.parentNode));
      refold(here);
    } else if (target.dataset.open) {
      const pane = section.querySelector('.pane');
      for (const line of pane.children) setOpen(line, target.dataset.open === 'true' || depthOf(line) > 0);
      refold(pane);
    } else if (target.dataset.show) {
      for (const pane of all('.pane', section)) pane.hidden = pane.id !== target.dataset.show;
      for (const tab of all('header button', section)) tab.setAttribute('aria-pressed', tab === target);
      if (pinned?.[0] === 's') reveal(document.getElementById(target.dataset.show), pinned);
    } else {
      light(pinned = target.closest('[data-key]')?.dataset.key);
      if (pinned?.[0] === 's') for (const pane of all('.pane:not([hidden])')) if (pane !== here) reveal(pane, pinned);
    }
  });
</script>
)";

// Each is markup. `profile` is empty if there is none.
struct page_parts {
  std::string graph, loops, profile, explanations, formulas, instructions;
};

inline std::string page_of(const page_parts& parts) {
  std::string html = page_head;
  html +=
      R"(<section id="graph"><header><h2>Graph</h2><span class="input">input</span><span class="inline">inline</span>
<span class="fused">fused</span><span class="root">root</span></header><div class="pane">)" +
      parts.graph + "</div></section>\n";
  html += R"(<section id="loops"><header><h2>Loop nest</h2><button data-open="false">Fold all</button>
<button data-open="true">Unfold all</button></header><div class="pane lines">)" +
          parts.loops + "</div></section>\n";
  if (!parts.profile.empty())
    html += R"(<section id="profile"><header><h2>Profile</h2></header><div class="pane">)" + parts.profile +
            "</div></section>\n";
  html += R"(<section id="details"><header><button data-show="explanations" aria-pressed="true">Explanations</button>
<button data-show="formulas">Formulas</button><button data-show="instructions">Instructions</button></header>
<div id="explanations" class="pane lines">)" +
          parts.explanations + R"(</div>
<div id="formulas" class="pane lines" hidden>)" +
          parts.formulas + R"(</div>
<div id="instructions" class="pane lines" hidden>)" +
          parts.instructions + "</div></section>\n";
  return html + page_script;
}

}  // namespace pleat::detail
