#include "history/report/parts.hpp"

namespace subagentd::history {

// VS Code puts a class for its theme on a webview's body, and a few rules of its own before these.
Html style_sheet() {
  return Html::verbatim(R"css(
body, body.vscode-light, body.vscode-high-contrast-light {
  color-scheme: light; --page: #f6f7f9; --card: #fff; --well: #f3f4f7; --line: #e1e4ea; --ink: #1b2130; --faint: #636c7e;
}
@media (prefers-color-scheme: dark) {
  body { color-scheme: dark; --page: #12151b; --card: #1a1e26; --well: #222731; --line: #2e3441; --ink: #e5e8ee; --faint: #98a1b2; }
}
body.vscode-dark, body.vscode-high-contrast:not(.vscode-high-contrast-light) {
  color-scheme: dark; --page: #12151b; --card: #1a1e26; --well: #222731; --line: #2e3441; --ink: #e5e8ee; --faint: #98a1b2;
}
.model, .input, .running, .is-assistant { --hue: #4f7df3; }
.tools, .cost { --hue: #14a9a0; }
.completed, .is-completed { --hue: #2fa866; }
.user, .denied, .limit_reached, .is-limit_reached, .is-warning { --hue: #eba02c; }
.failed, .is-failed, .is-error { --hue: #e5534b; }
.queued, .output, .is-user { --hue: #a470e8; }
.cached { --hue: #4f7df359; }
.subagents, .unknown { --hue: #8b94a755; }

* { box-sizing: border-box; }
body { --hue: #8b94a7; margin: 0; padding: 0; background: var(--page); color: var(--ink); font: 14px/1.5 system-ui, sans-serif; }
main { max-width: 1240px; margin: auto; padding: 32px 24px; }
p, dl, dd, h1, h2, h3, pre { margin: 0; }
h1 { font-size: 24px; line-height: 1.3; font-weight: 650; margin: 2px 0 8px; overflow-wrap: anywhere; }
h2 { font-size: 15px; font-weight: 650; }
h3, dt, thead, .brand, .head { font-size: 12px; font-weight: 550; color: var(--faint); }
code, pre { font: 12px/1.55 ui-monospace, monospace; }
code { color: inherit; background: none; padding: 0; }
small, footer, .facts, .legend, .axis, .scale, .empty { color: var(--faint); font-size: 12px; }
footer { margin-top: 20px; }
rect, path { fill: var(--hue); }
svg { display: block; width: 100%; }
.facts, .legend { display: flex; flex-wrap: wrap; gap: 2px 16px; align-items: center; overflow-wrap: anywhere; }
.status { padding: 1px 10px; border: 1px solid var(--hue); border-radius: 99px; color: var(--ink); }
.dot::before { content: ""; display: inline-block; width: 8px; height: 8px; margin-right: 6px; border-radius: 50%; background: var(--hue); }
.card, .tiles > div { background: var(--card); border: 1px solid var(--line); border-radius: 10px; padding: 14px 16px; min-width: 0; }
.card { margin-top: 12px; }
.empty { padding: 12px 16px; text-align: center; }

.tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)); gap: 12px; margin-top: 20px; }
.tiles dt + dd { font-size: 24px; font-weight: 650; line-height: 1.4; }
.tiles dd + dd { font-size: 12px; color: var(--faint); }

.charts { display: grid; grid-template-columns: repeat(auto-fit, minmax(280px, 1fr)); gap: 0 12px; }
.scale { margin-top: 10px; }
.chart { height: 140px; overflow: visible; border-top: 1px dashed var(--line); border-bottom: 1px solid var(--line); margin-bottom: 4px; }
.chart g:hover { opacity: .7; }
.axis { display: flex; white-space: nowrap; }
.axis span { flex: 2 1 0; min-width: 0; text-align: center; }
.axis span:first-child { flex: 1 1 0; text-align: left; }
.axis span:last-child { flex: 1 1 0; display: flex; justify-content: flex-end; }

.scrolls { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 6px 0 6px 18px; text-align: right; white-space: nowrap; font-weight: inherit; }
th:first-child { width: 22%; padding-left: 0; text-align: left; }
tbody tr { border-top: 1px solid var(--line); }
tbody th { font-weight: 550; }
td .dot { margin-left: 10px; }
.share { width: 110px; height: 6px; margin-left: auto; border-radius: 3px; background: var(--well); }

summary { cursor: pointer; list-style: none; border-radius: 6px; }
summary::-webkit-details-marker { display: none; }
summary:hover { background: var(--well); }
.row { display: grid; grid-template-columns: minmax(140px, 2fr) 4fr 58px 54px 70px; gap: 12px; align-items: center; padding: 4px 6px; }
.row > span:nth-child(n + 3) { text-align: right; font-size: 12px; font-variant-numeric: tabular-nums; }
.head { position: sticky; top: 0; z-index: 1; margin-top: 8px; background: var(--card); border-bottom: 1px solid var(--line); }
.who, .line > span { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.who { color: var(--faint); }
.who b, .line b { color: var(--ink); font-weight: 600; }
.who::before, .line::before { content: "\203A"; display: inline-block; flex: none; width: 14px; text-align: center; color: var(--faint); }
.who::before { margin-right: 4px; }
p.line::before { visibility: hidden; }
[open] > summary > .who::before, [open] > .line::before { transform: rotate(90deg); }
.depth1 { padding-left: 14px; } .depth2 { padding-left: 28px; } .depth3 { padding-left: 42px; }
.depth4 { padding-left: 56px; } .depth5 { padding-left: 70px; }
.bar { height: 14px; border-radius: 3px; background: var(--well); }

.steps { margin: 4px 0 12px 12px; padding-left: 12px; border-left: 2px solid var(--line); }
.steps > .facts { padding: 4px 6px 6px; }
.line { display: flex; gap: 8px; align-items: baseline; padding: 3px 6px; }
.line b { flex: none; }
.line > span { flex: 1; }
.line small { max-width: 45%; text-align: right; }
.inside { display: grid; grid-template-columns: minmax(0, 1fr); gap: 4px; padding: 4px 6px 10px 42px; }
.prose, pre { white-space: pre-wrap; overflow-wrap: anywhere; }
.prose { max-width: 100ch; }
pre { max-height: 28em; overflow-y: auto; padding: 8px 10px; border-radius: 6px; background: var(--well); }
ins, del { text-decoration: none; }
ins { background: #2fa86630; }
del { background: #e5534b30; }

@media (max-width: 720px) {
  main { padding: 16px 10px; }
  .row { grid-template-columns: 1fr 1fr 52px; }
  .row > span:nth-child(n + 4), .head .axis span:nth-child(even), .line small, .share { display: none; }
  .inside { padding-left: 14px; }
}
)css");
}

}  // namespace subagentd::history
