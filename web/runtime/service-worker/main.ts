// Keeps one whole release for offline use. A new release waits until the user asks for it.

declare const self: ServiceWorkerGlobalScope;
/** tools/site.py puts this in front of the script. */
declare const RELEASE: { version: string; integrity: Record<string, string> };

const { scope } = self.registration;
// Other sites, and other copies of this one, may share the origin and its caches.
const PREFIX = `dosedesk ${scope} `;
const CACHE = PREFIX + RELEASE.version;

self.addEventListener("install", (event) => event.waitUntil(cacheRelease()));
self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));

self.addEventListener("message", (event) => {
  if (event.data === "take-over") event.waitUntil(self.skipWaiting());
  if (event.data === "tidy") event.waitUntil(deleteOldReleases());
});

self.addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.method === "GET" && request.url.startsWith(scope))
    event.respondWith(respondToRequest(request));
});

/** All or nothing, and each file checked, so a half-copied site never becomes a release. */
async function cacheRelease(): Promise<void> {
  const requests = Object.entries(RELEASE.integrity).map(
    ([path, integrity]) => new Request(path, { integrity, cache: "no-cache" }),
  );
  await (await caches.open(CACHE)).addAll(requests);
}

async function respondToRequest(request: Request): Promise<Response> {
  const path = request.url.slice(scope.length).replace(/[?#].*/, "") || "index.html";
  // An asset's name is unique to its content, so a tab of an older release may have its own.
  const where = path.startsWith("assets/") ? {} : { cacheName: CACHE };
  const kept = await caches.match(scope + path, where).catch(() => undefined);
  // Some servers redirect index.html to its directory, and browsers reject such a response.
  return kept ? new Response(kept.body, kept) : fetch(request);
}

async function deleteOldReleases(): Promise<void> {
  const tabs = await self.clients.matchAll();
  if (tabs.length > 1 || self.registration.installing || self.registration.waiting) return;
  const old = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(old.map((name) => caches.delete(name)));
}

export {};
