// The service worker, without which Android shows no notification. It handles no request, so nothing is cached.

const worker = /** @type {any} */ (self);

worker.addEventListener("install", () => worker.skipWaiting());

worker.addEventListener("notificationclick", (/** @type {any} */ event) => {
  event.notification.close();
  event.waitUntil(show(event.notification.data));
});

/** @param {string} view */
async function show(view) {
  const pages = await worker.clients.matchAll({ type: "window", includeUncontrolled: true });
  const page = pages.find((/** @type {{url: string}} */ { url }) => new URL(url).pathname === "/");
  if (!page) return worker.clients.openWindow(`/#${view}`);
  page.postMessage(view);
  return page.focus();
}
