// Recovers when a deployment has removed the assets of the build that this page runs.
// It is outside the assets directory, so that it still loads for a stale index.html from the HTTP cache.
{
  const assetsDirectory = document.querySelector("meta[name=holdout-assets]").content;
  let hasUserInput = false;
  for (const type of ["click", "keydown", "input", "drop", "paste"]) {
    addEventListener(type, () => (hasUserInput = true), { capture: true, once: true });
  }

  const isBuildReplaced = async () => {
    const response = await fetch(location.href, { cache: "no-cache", redirect: "manual" });
    if (response.type === "opaqueredirect") return true;
    const html = response.ok ? await response.text() : "";
    return html.includes("holdout-assets") && !html.includes(`"${assetsDirectory}"`);
  };

  const showReloadBanner = () => {
    if (document.getElementById("update")) return;
    const banner = Object.assign(document.createElement("p"), { id: "update", className: "banner" });
    const button = Object.assign(document.createElement("button"), { className: "primary", textContent: "Reload" });
    button.addEventListener("click", () => location.reload());
    banner.setAttribute("role", "status");
    banner.append("A new version of Holdout is available.", button);
    document.body.prepend(banner);
  };

  /** Resolves to whether the build was replaced. If so, reloads a page without user input, or else offers to. */
  globalThis.checkHoldoutUpdate = async () => {
    const isReplaced = await isBuildReplaced().catch(() => false);
    // A second automatic reload could loop, while a host serves two builds.
    const wasReloaded = performance.getEntriesByType("navigation")[0]?.type === "reload";
    if (isReplaced && (hasUserInput || wasReloaded)) showReloadBanner();
    else if (isReplaced) location.reload();
    return isReplaced;
  };

  // The `error` event of a script, a stylesheet or an image does not bubble.
  addEventListener("error", ({ target }) => target instanceof Element && checkHoldoutUpdate(), { capture: true });
  addEventListener("unhandledrejection", () => checkHoldoutUpdate());
}
