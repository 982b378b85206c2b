// Runs in each document before its own scripts, and tells crawlite how far the page has got.
// It guards nothing: a page that undoes it still has no network.
(() => {
  if (window !== top || location.protocol === "about:") return;

  // These two outlive a page in its tab.
  window.name = "";
  try {
    sessionStorage.clear();
  } catch {
    // A sandboxed page has no storage.
  }

  // There is no earlier page to go back to, and nobody to answer a print dialog.
  history.back = history.go = window.print = () => {};
  // A service worker would fail to load, which the page would report as an error of its own.
  if (navigator.serviceWorker) navigator.serviceWorker.register = () => new Promise(() => {});
  // An address such as mailto: makes no request that could be refused, and may start a program.
  window.navigation?.addEventListener("navigate", (event) => {
    if (!/^https?:/.test(event.destination.url)) event.preventDefault();
  });

  // Analytics post without CORS. A page cannot read such a response, so it misses nothing by an
  // empty one, and crawlite has no refusal to report.
  const fetch = window.fetch;
  window.fetch = (resource, options) =>
    options?.mode === "no-cors" && /^post$/i.test(options.method)
      ? Promise.resolve(new Response())
      : fetch(resource, options);

  // A shared worker runs outside the tab, where crawlite sees none of its requests.
  let hasSharedWorker = false;
  window.SharedWorker &&= class SharedWorker extends window.SharedWorker {
    constructor(...args) {
      super(...args);
      hasSharedWorker = true;
    }
  };

  const now = performance.now.bind(performance);
  // Whether it has changed or run a timer since crawlite last asked, and for how long it has not.
  let wasActive = true;
  let quietFor = 0;
  const changes = new MutationObserver(() => (wasActive = true));
  changes.observe(document, { childList: true, characterData: true, subtree: true });

  // When each timer that has yet to run is due. An interval counts until its first run.
  const timers = new Map();
  const after = window.setTimeout;
  for (const kind of ["Timeout", "Interval"]) {
    const [set, clear] = [window["set" + kind], window["clear" + kind]];
    window["set" + kind] = (handler, delay, ...rest) => {
      const id = set(handler, delay, ...rest);
      timers.set(id, now() + (Number(delay) || 0));
      after(() => (wasActive = timers.delete(id) || wasActive), delay);
      return id;
    };
    window["clear" + kind] = (id) => {
      timers.delete(id);
      clear(id);
    };
  }

  // A worker is at work until its first message.
  const busyWorkers = new Set();
  window.Worker = class Worker extends window.Worker {
    constructor(...args) {
      super(...args);
      busyWorkers.add(this);
      for (const event of ["message", "error"]) {
        this.addEventListener(event, () => busyWorkers.delete(this));
      }
    }
  };

  // The document and every open shadow root in it.
  function roots() {
    const found = [document];
    for (const root of found) {
      for (const element of root.querySelectorAll("*")) {
        if (element.shadowRoot) found.push(element.shadowRoot);
      }
    }
    return found;
  }

  // Whether it has a link, an image or more than a few characters, such as "Loading…".
  function hasContent(root, few = 20) {
    if (root.querySelector("a[href], img, iframe, input")) return true;
    const elements = root === document ? [document.body] : [...root.children];
    return elements.some((it) => it?.localName !== "style" && it?.innerText?.trim().length > few);
  }

  // Whether it has scripts, and yet neither shows anything nor leads elsewhere.
  const isBlank = () =>
    document.scripts.length > 0 &&
    !document.querySelector("frame, meta[http-equiv=refresh i]") &&
    !roots().some((root) => hasContent(root, 0));

  const crawlite = {
    matches: (selector) => roots().some((root) => root.querySelector(selector)),

    // The times are in milliseconds: what each call counts for, for how long the page must have
    // done nothing, how long ago its last request was, and how long after that to wait at most.
    isSettled(isLoading, tick, quiet, sinceRequest, patience) {
      if (document.readyState !== "complete") return false;
      quietFor = wasActive || isLoading ? 0 : quietFor + tick;
      wasActive = false;
      const hasScripts = document.scripts.length > 0 || timers.size > 0;
      if (!hasScripts && !document.querySelector("[onload]") && hasContent(document)) return true;
      if (sinceRequest >= patience) return true;
      if (Math.min(sinceRequest, quietFor) < quiet) return false;
      const last = now() + patience - sinceRequest;
      if (busyWorkers.size > 0 || [...timers.values()].some((due) => due < last)) return false;
      return roots().some((root) => hasContent(root));
    },

    // The page as markup, or without it if that is longer than `limit`.
    read(limit) {
      const [, ...shadowRoots] = roots();
      for (const root of [document, ...shadowRoots]) {
        root.querySelectorAll("noscript").forEach((it) => it.remove());
      }
      const html = document.documentElement ?? document.createElement("html");
      const startTag = () => html.cloneNode(false).outerHTML.replace(/<\/html>$/, "");
      const markup =
        document.contentType === "text/html"
          ? "<!doctype html>" + startTag() + html.getHTML({ shadowRoots })
          : new XMLSerializer().serializeToString(html);
      return {
        base: document.baseURI,
        markup: markup.length > limit ? null : markup.toWellFormed(),
        hasSharedWorker,
        isBlank: isBlank(),
      };
    },
  };
  Object.defineProperty(window, "__crawlite", { value: crawlite });
})();
