// The theme is the system's until it is switched.

export function switchTheme() {
  const isDark =
    (localStorage.getItem("theme") ?? (matchMedia("(prefers-color-scheme: dark)").matches && "dark")) === "dark";
  localStorage.setItem("theme", isDark ? "light" : "dark");
  applyTheme();
}

export function applyTheme() {
  document.documentElement.style.colorScheme = localStorage.getItem("theme") ?? "";
}
