// Starts the download that this tab has asked for, as soon as the page has its link.
let isDownloadRequested = false;

document.addEventListener("submit", ({ target }) => (isDownloadRequested = target.getAttribute("action") === "/keep/run"));
document.addEventListener("pagereplaced", () => {
  if (!isDownloadRequested || document.querySelector("[data-job]")) return;
  isDownloadRequested = false;
  document.querySelector("[data-download]")?.click();
});
