import start from "./holdout-app.js";

const compiledModules = new Map();

/** Fetches `path` in the assets directory. The error's message is a sentence for the user. */
async function fetchAsset(path) {
  const response = await fetch(new URL(path, import.meta.url)).catch(() => null);
  if (response?.ok) return response;
  if (await globalThis.checkHoldoutUpdate?.()) {
    throw new Error("Holdout has been updated since this page was opened. Reload the page to continue.");
  }
  const cause = response ? `The server answered ${response.status}.` : "Check the network, and try again.";
  throw new Error(`A part of Holdout (${path}) could not be loaded. ${cause}`);
}

globalThis.fetchHoldoutAsset = async (path) => (await fetchAsset(path)).arrayBuffer();

const fetchModule = (name) => fetchAsset(`${name}_bg.wasm`);

const copiedScriptUrls = new Map();

// Every new worker requests its scripts again. This copy lets it start after a deployment has removed them.
async function copyWorkerScripts(name) {
  const readScript = async (path) => (await fetchAsset(path)).text();
  const createScriptUrl = (...parts) => URL.createObjectURL(new Blob(parts, { type: "text/javascript" }));
  const [bindings, entryScript] = await Promise.all([readScript(`${name}.js`), readScript("worker.js")]);
  copiedScriptUrls.set(name, createScriptUrl(`self.bindingsUrl = "${createScriptUrl(bindings)}";\n`, entryScript));
}

// Browsers cache the optimised code of a streamed module, but streaming requires the application/wasm MIME type.
async function compileModule(response) {
  const canStream = response.headers.get("content-type") === "application/wasm";
  return canStream ? WebAssembly.compileStreaming(response) : WebAssembly.compile(await response.arrayBuffer());
}

// The service worker caches an on-demand binary when it is requested, so an earlier request is repeated once it runs.
function cacheOnDemandWorker(name) {
  const requestFiles = () => Promise.allSettled([fetchModule(name), fetchAsset(`${name}.js`)]);
  if (name === "cpu-worker" || window.top !== window || navigator.serviceWorker?.controller) return;
  navigator.serviceWorker?.addEventListener("controllerchange", requestFiles, { once: true });
}

/** Compiles the worker binary `name` once for all its instances. A failure is not cached. */
globalThis.compileHoldoutWorker = async (name) => {
  if (!compiledModules.has(name)) {
    cacheOnDemandWorker(name);
    compiledModules.set(name, Promise.all([fetchModule(name).then(compileModule), copyWorkerScripts(name)]));
    compiledModules.get(name).catch(() => compiledModules.delete(name));
  }
  return (await compiledModules.get(name))[0];
};

const createWorker = (name, url = new URL("worker.js", import.meta.url)) => new Worker(url, { type: "module", name });
const idleWorkers = new Set();

/** Returns a Web Worker for the binary `name`, which waits for its compiled module as the first message. */
globalThis.takeHoldoutThread = (name, usesCopiedScripts) => {
  if (usesCopiedScripts) return createWorker(name, copiedScriptUrls.get(name));
  const [idleWorker] = name === "cpu-worker" ? idleWorkers : [];
  return idleWorkers.delete(idleWorker) ? idleWorker : createWorker(name);
};

function prepareWorkers() {
  // The first request to a worker retries, and reports the error.
  compileHoldoutWorker("cpu-worker").catch(() => {});
  for (const idleWorker of [createWorker("cpu-worker"), createWorker("cpu-worker")]) {
    idleWorkers.add(idleWorker);
    idleWorker.addEventListener("error", (event) => {
      event.preventDefault();
      idleWorkers.delete(idleWorker);
    });
  }
}

let lazyModule;

/** Compiles the lazy module, which holds every page but Home, once. A failure is not cached. */
globalThis.compileHoldoutPages = () => {
  if (!lazyModule) {
    lazyModule = fetchModule("holdout-pages").then(compileModule);
    lazyModule.catch(() => (lazyModule = undefined));
  }
  return lazyModule;
};

// Queues a file that is dropped before the page has started; by default the browser would navigate to it.
const pendingDrop = new DataTransfer();
const splash = document.getElementById("splash");
splash.addEventListener("dragover", (event) => event.preventDefault());
splash.addEventListener("drop", (event) => {
  event.preventDefault();
  pendingDrop.items.clear();
  for (const file of event.dataTransfer.files) pendingDrop.items.add(file);
});

const statusElement = document.getElementById("starting");
const isHomeRoute = location.hash.length <= 2;
document.querySelector("#splash .intro").hidden = !isHomeRoute;
// Any other route needs the lazy module too. Home requests it after rendering.
if (!isHomeRoute) compileHoldoutPages();
try {
  const pageModule = await (await fetchModule("holdout-app")).arrayBuffer();
  // An embed may never run, so it starts no workers and does not cache the site.
  const isTopLevel = window.top === window;
  // The page's download has finished, so the worker's overlaps with the page's start-up.
  if (isTopLevel) prepareWorkers();
  await start({ module_or_path: pageModule });
  splash.remove();
  if (pendingDrop.files.length) window.dispatchEvent(new DragEvent("drop", { dataTransfer: pendingDrop }));
  // Registration fails if storage is blocked; the site then works online only.
  if (isTopLevel) registerServiceWorker().catch((error) => console.warn(`Holdout cannot work offline: ${error}`));
} catch (error) {
  statusElement.textContent = `Holdout could not start. It needs an internet connection and a browser from 2024 or later. (${error})`;
}

async function registerServiceWorker() {
  // Precaching uses the network and a core, so wait until no progress bar is shown.
  do await new Promise((resolve) => setTimeout(resolve, 3000));
  while (document.querySelector("progress"));
  await navigator.serviceWorker.register("sw.js");
}
