export const PAGE_STYLE = `
:root {
  color-scheme: light dark;
  --ground: light-dark(#f4f6f8, #14181e);
  --card: light-dark(#fff, #1d232c);
  --rule: light-dark(#e3e7ec, #2c3541);
  --text: light-dark(#1d242b, #dbe1e8);
  --quiet: light-dark(#5d6975, #94a0ae);
  --accent: light-dark(#0d6b61, #4fd1b8);
  --danger: light-dark(#c62f2a, #f0736c);
  --caution: light-dark(#fdf1d3, #453916);
}
* { box-sizing: border-box; }
body { margin: 0; background: var(--ground); color: var(--text); font: 14px/1.45 system-ui, sans-serif; }
main { max-width: 1320px; margin: auto; padding: 24px 28px 40px; }
nav { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 24px; padding: 0 28px; background: var(--card); border-bottom: 1px solid var(--rule); }
nav strong { margin-right: 12px; font-size: 17px; }
nav a { padding: 16px 0 14px; color: var(--quiet); border-bottom: 2px solid transparent; }
nav a[aria-current=page] { color: var(--text); border-color: var(--accent); }

h1 { margin: 0 0 14px; font-size: 21px; }
h2 { margin: 0; font-size: 16px; }
a { color: var(--accent); text-decoration: none; }
main a:hover { text-decoration: underline; }
small, header p, dt, .pager, .empty { color: var(--quiet); }
code { font-size: 0.92em; font-weight: 400; overflow-wrap: anywhere; }
mark { padding: 1px 7px; border-radius: 9px; background: var(--caution); color: inherit; font-size: 12px; }
header, .fields, .legend, .pager { display: flex; flex-wrap: wrap; align-items: baseline; gap: 6px 14px; }
header p { margin: 0; }
header form, header .legend { margin-left: auto; }
section { margin: 8px 0 26px; }
section header { margin-bottom: 10px; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 8px 24px; margin: 0; }
dd { margin: 0; }

.card { overflow-x: auto; background: var(--card); border: 1px solid var(--rule); border-radius: 8px; }
.panel { display: grid; justify-items: start; gap: 14px; margin-top: 20px; padding: 20px; }
.panel p { margin: 0; }
.panel label small { display: block; margin-left: 24px; }
.empty { padding: 20px; text-align: center; }
.notice { padding: 10px 14px; border-radius: 8px; background: var(--caution); overflow-wrap: anywhere; }
.alarm { color: var(--danger); font-weight: 600; }
.pager { justify-content: end; }

input, button { padding: 6px 10px; border: 1px solid var(--rule); border-radius: 6px; background: var(--card); color: inherit; font: inherit; accent-color: var(--accent); }
input[type=number] { width: 90px; }
button { cursor: pointer; }
button.primary { padding: 8px 16px; border: 0; background: var(--accent); color: var(--card); font-weight: 600; }

table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 8px 10px; text-align: left; }
th { color: var(--quiet); font-size: 12px; font-weight: 500; vertical-align: bottom; }
td { border-top: 1px solid var(--rule); }
tr > :first-child { padding-left: 16px; }
tr > :last-child { padding-right: 16px; }
.name { min-width: 220px; overflow-wrap: anywhere; }
.number, .time { width: 1%; text-align: right; white-space: nowrap; }
.chart { width: 15%; min-width: 120px; }

svg { display: block; width: 100%; }
svg text { fill: currentColor; font-size: 11px; text-anchor: middle; }
rect { fill: currentColor; }
.legend { font-size: 12px; }
.legend i { display: inline-block; width: 10px; height: 10px; margin-right: 5px; border-radius: 2px; background: currentColor; }
.legend .advice { width: 2px; }
.track { color: var(--ground); }
.errors { color: #dc4a44; }
.timeouts, .age { color: #eba43a; }
.p50 { color: #1f55c0; }
.p95, .length { color: #5f92ee; }
.p99 { color: #b5cef8; }
.advice { color: var(--text); }
`;
