// Instrumentation of the page. Times are those of `performance.now()`.

export interface Task {
  kind: string;
  start: number;
  milliseconds: number;
}

export interface LongTask {
  milliseconds: number;
  activity: string;
}

export interface Probe {
  /** Completed worker tasks, each timed from the request to the response. */
  tasks: Task[];
  /** The latest counters that each worker has reported. */
  workers: Record<string, Record<string, number>>;
  memory?: WebAssembly.Memory;
  /** When `window.holdout` appeared. */
  started: number;
  /** The start time of the latest click, input or navigation, and the time of the next paint. */
  input: { start: number; painted: number };
  /** Waits until no computation, fetch or render is pending, and returns the last change's paint time. */
  waitUntilIdle(): Promise<number>;
  /** The main thread's tasks of over 50 ms since the last call. */
  takeLongTasks(): LongTask[];
}

declare global {
  interface Window {
    probe: Probe;
  }
}

/** Is serialised into the page before its scripts, so it cannot reference anything else in this file. */
export function installProbe(): void {
  const IDLE_MS = 100;
  const BUSY_SELECTOR = '[aria-busy="true"], .running, button.stop, .chart:empty:not([style*="height: 0px"])';
  const events: { time: number; what: string }[] = [];
  const pendingOperations = new Set<unknown>();
  const longTasks: PerformanceEntry[] = [];
  let [lastChangeTime, lastPaintTime] = [0, 0];

  const recordEvent = (what: string) => events.push({ time: performance.now(), what });
  const runAfterPaint = (callback: () => void) => requestAnimationFrame(() => setTimeout(callback));

  const self: Probe = {
    tasks: [],
    workers: {},
    started: 0,
    input: { start: 0, painted: 0 },
    async waitUntilIdle() {
      // Idle time is counted in event-loop ticks, so that a long task is not mistaken for it.
      for (let [idleTicks, eventCount] = [0, events.length]; idleTicks < IDLE_MS / 20; eventCount = events.length) {
        await new Promise((resolve) => setTimeout(resolve, 20));
        const isBusy =
          !self.started ||
          pendingOperations.size > 0 ||
          lastPaintTime < lastChangeTime ||
          document.querySelector(BUSY_SELECTOR);
        idleTicks = isBusy || events.length > eventCount ? 0 : idleTicks + 1;
      }
      return lastPaintTime;
    },
    takeLongTasks: () =>
      longTasks.splice(0).map(({ startTime, duration }) => {
        const taskEvents = events.filter(({ time }) => time >= startTime && time <= startTime + duration + 1);
        const previousEvent = events.findLast(({ time }) => time < startTime)?.what;
        const activity = [...new Set(taskEvents.map(({ what }) => what))].join(", ") || `(after ${previousEvent})`;
        return { milliseconds: duration, activity };
      }),
  };
  window.probe = self;

  Object.defineProperty(window, "holdout", {
    configurable: true,
    set(value) {
      self.started = performance.now();
      Object.defineProperty(window, "holdout", { value });
    },
  });
  new PerformanceObserver((list) => longTasks.push(...list.getEntries())).observe({ type: "longtask" });
  const recordScriptLoad = ({ target }: Event) =>
    target instanceof HTMLScriptElement && recordEvent(target.src.replace(/.*\//, ""));
  document.addEventListener("load", recordScriptLoad, { capture: true });
  new BroadcastChannel("probe").onmessage = ({ data }) => Object.assign(self.workers, data);

  for (const kind of ["click", "input", "hashchange"]) {
    const recordInput = () => {
      recordEvent(kind);
      // The `hashchange` that follows a click on a link belongs to the same input.
      if (kind === "hashchange" && self.input.painted < self.input.start) return;
      self.input.start = performance.now();
      runAfterPaint(() => {
        self.input.painted = performance.now();
      });
    };
    addEventListener(kind, recordInput, { capture: true });
  }

  new MutationObserver((records) => {
    const target = records[0]?.target;
    const element = target instanceof Element ? target : target?.parentElement;
    // Ignores the autosave indicator: saving does not block the user.
    if (records.length < 4 && element?.closest("header.top") && !element.closest("dialog")) return;
    recordEvent(element?.closest(".chart, #js-plotly-tester") ? "chart" : "page change");
    const time = performance.now();
    lastChangeTime = time;
    runAfterPaint(() => {
      if (lastChangeTime === time) lastPaintTime = performance.now();
    });
  }).observe(document, { subtree: true, childList: true, characterData: true, attributes: true });

  for (const name of ["instantiate", "instantiateStreaming"]) {
    const instantiate = Reflect.get(WebAssembly, name);
    Reflect.set(WebAssembly, name, async (...callArguments: unknown[]) => {
      const result = await instantiate(...callArguments);
      self.memory = (result.instance ?? result).exports.memory;
      return result;
    });
  }

  const { put } = IDBObjectStore.prototype;
  IDBObjectStore.prototype.put = function (...callArguments) {
    recordEvent("saving");
    return put.apply(this, callArguments);
  };

  const { readAsArrayBuffer } = FileReader.prototype;
  FileReader.prototype.readAsArrayBuffer = function (blob) {
    pendingOperations.add(this);
    this.addEventListener("load", () => recordEvent("file read"));
    this.addEventListener("loadend", () => pendingOperations.delete(this));
    readAsArrayBuffer.call(this, blob);
  };

  /** The nested variants with which a MessagePack message begins, such as Request, Task and Fit. */
  function readVariantNames(message: unknown): string[] {
    if (!(message instanceof Uint8Array)) return [];
    const names = [];
    for (let offset = 0; message[offset] === 0x81 && (message[offset + 1] ?? 0) >> 5 === 5;) {
      const end = offset + 2 + ((message[offset + 1] ?? 0) & 31);
      names.push(String.fromCharCode(...message.subarray(offset + 2, end)));
      offset = end;
    }
    return names;
  }

  window.Worker = class extends Worker {
    task = { kind: "Start", start: performance.now() };

    constructor(url: string | URL, options?: WorkerOptions) {
      super(url, options);
      pendingOperations.add(this);
      this.addEventListener("message", ({ data }) => {
        const [name] = readVariantNames(data);
        const isResponse = name === "Response" || name === "Error";
        recordEvent(`${isResponse || !name ? this.task.kind : name} answer`);
        if (!isResponse && this.task.kind !== "Start") return;
        if (pendingOperations.delete(this))
          self.tasks.push({ ...this.task, milliseconds: performance.now() - this.task.start });
      });
    }

    override postMessage(message: unknown, transfer?: Transferable[] | StructuredSerializeOptions): void {
      const [name = "data", requestKind = name, taskKind = requestKind] = readVariantNames(message);
      const kind = requestKind === "Task" ? taskKind : requestKind;
      recordEvent(`${kind} sent`);
      if (name === "Request") {
        this.task = { kind, start: performance.now() };
        pendingOperations.add(this);
      }
      super.postMessage(message, Array.isArray(transfer) ? { transfer } : transfer);
    }

    override terminate(): void {
      pendingOperations.delete(this);
      super.terminate();
    }
  };
}
