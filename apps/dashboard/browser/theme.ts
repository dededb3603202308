// Runs before the page is drawn, so that a dark one never starts out light.
const dark = matchMedia('(prefers-color-scheme: dark)');

function followSystem(): void {
  document.documentElement.dataset.bsTheme = dark.matches ? 'dark' : 'light';
}

dark.addEventListener('change', followSystem);
followSystem();
