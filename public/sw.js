// Caches the site for offline use. The build replaces the placeholder in the next line.
const { assetsDirectory, assetUrls, onDemandUrls, manualFiles } = JSON.parse("{precache}");

// One origin may host several copies of the site.
const cachePrefix = `holdout ${self.registration.scope} `;
const currentCacheName = cachePrefix + assetsDirectory;
const pageUrl = self.registration.scope;
const updateScriptUrl = `${pageUrl}update.js`;
const NETWORK_TIMEOUT_MS = 3000;

async function listCacheNames() {
  return (await caches.keys()).filter((name) => name.startsWith(cachePrefix));
}

/** Lists the on-demand assets that the user loaded from an earlier build, so that they keep working offline. */
async function listUsedOnDemandUrls() {
  const getFileName = (url) => url.split("/").pop();
  const usedFileNames = new Set();
  for (const cacheName of await listCacheNames()) {
    for (const { url } of await (await caches.open(cacheName)).keys()) usedFileNames.add(getFileName(url));
  }
  return onDemandUrls.filter((url) => usedFileNames.has(getFileName(url)));
}

async function precacheSite() {
  const hashedUrls = [...assetUrls, ...(await listUsedOnDemandUrls())];
  const cache = await caches.open(currentCacheName);
  const unhashedUrls = [updateScriptUrl, ...manualFiles.map((file) => `manual/${file}`)];
  await cache.addAll([...hashedUrls, ...unhashedUrls.map((url) => new Request(url, { cache: "no-cache" }))]);
  // The page is cached last, so a cache that contains it is complete.
  const response = await fetch(pageUrl, { cache: "no-cache" });
  const html = await response.clone().text();
  if (!html.includes(assetsDirectory)) throw new Error("the site changed while it was being cached");
  await cache.put(pageUrl, response);
}

// A new build activates only when no tab of an older build is open, so open tabs keep their build's assets.
async function activateBuild() {
  const cacheNames = await listCacheNames();
  const staleCacheNames = cacheNames.slice(0, cacheNames.indexOf(currentCacheName));
  await Promise.all(staleCacheNames.map((name) => caches.delete(name)));
  await self.clients.claim();
}

async function findNewestCached(url) {
  for (const cacheName of (await listCacheNames()).reverse()) {
    const cached = await caches.match(url, { cacheName, ignoreVary: true });
    // A navigation rejects a response that came through a redirect, as on hosts that strip `.html`.
    if (cached) return cached.redirected ? new Response(cached.body, cached) : cached;
  }
}

// Network first. A redirect goes to the browser, so that visitors follow a site that has moved.
async function fetchPage(request) {
  const options = { cache: "no-cache", redirect: request.redirect, signal: AbortSignal.timeout(NETWORK_TIMEOUT_MS) };
  const response = await fetch(request.url, options).catch(() => null);
  if (response?.ok || response?.type === "opaqueredirect") return response;
  return (await findNewestCached(pageUrl)) ?? response ?? Response.error();
}

/** Maps `manual/` to `manual/index.html`, and `manual/NAME` to `manual/NAME.html`. */
function getManualFileUrl(url) {
  if (url.endsWith("/")) return `${url}index.html`;
  return /\.\w+$/.test(url) ? url : `${url}.html`;
}

// Network first: the manual's URLs are the same in every build, so a cached copy may be stale.
async function fetchManualFile(request, url) {
  const cached = await findNewestCached(url);
  const fetched = fetch(request).then((response) => cacheResponse(url, response));
  if (!cached) return fetched;
  const fallback = new Promise((resolve) => setTimeout(resolve, NETWORK_TIMEOUT_MS, cached));
  return Promise.race([fetched.catch(() => cached), fallback]);
}

function cacheResponse(url, response) {
  if (response.ok) {
    const copy = response.clone();
    caches.open(currentCacheName).then((cache) => cache.put(url, copy));
  }
  return response;
}

// Cache first: an asset's URL contains its build's hash, so a cached copy is never stale.
async function fetchAsset(request) {
  const cached = await caches.match(request, { ignoreVary: true });
  if (cached) return cached;
  const response = await fetch(request);
  return request.url.startsWith(pageUrl + assetsDirectory) ? cacheResponse(request, response) : response;
}

self.addEventListener("install", (event) => event.waitUntil(precacheSite()));
self.addEventListener("activate", (event) => event.waitUntil(activateBuild()));
self.addEventListener("fetch", (event) => {
  const { request } = event;
  const [url] = request.url.split(/[?#]/);
  if (url === pageUrl || url === `${pageUrl}index.html`) event.respondWith(fetchPage(request));
  else if (url === updateScriptUrl) event.respondWith(findNewestCached(url).then((cached) => cached ?? fetch(request)));
  else if (url.startsWith(`${pageUrl}assets-`)) event.respondWith(fetchAsset(request));
  else if (url.startsWith(`${pageUrl}manual/`)) event.respondWith(fetchManualFile(request, getManualFileUrl(url)));
  else if (url === `${pageUrl}manual`) event.respondWith(fetch(request).catch(() => Response.redirect(`${url}/`)));
});
