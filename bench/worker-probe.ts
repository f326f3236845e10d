type Method = (this: unknown, ...callArguments: never[]) => unknown;

/**
 * Is serialised into each worker before its script, so it cannot reference anything else in this file. Reports memory
 * and WebGPU calls to the page's probe. Chromium cannot throttle workers, so `slowdown` delays each response instead.
 */
export function installWorkerProbe(slowdown: number): void {
  const [channel, id] = [new BroadcastChannel("probe"), `${self.name} ${crypto.randomUUID()}`];
  const counters: Record<string, number> = {};
  let memory: WebAssembly.Memory | undefined;

  const { instantiate } = WebAssembly;
  WebAssembly.instantiate = (async (module: WebAssembly.Module, imports?: WebAssembly.Imports) => {
    const instance = await instantiate(module, imports);
    memory = instance.exports.memory as WebAssembly.Memory;
    return instance;
  }) as typeof instantiate;

  function countCalls(
    kind: string,
    name: string,
    getIncrements: (...callArguments: never[]) => Record<string, number>,
  ): void {
    const methods: Record<string, Method> | undefined = Reflect.get(self, kind)?.prototype;
    const method = methods?.[name];
    if (!method) return;
    methods[name] = function (...callArguments) {
      for (const [counter, amount] of Object.entries(getIncrements.apply(this, callArguments))) {
        counters[counter] = (counters[counter] ?? 0) + amount;
      }
      return method.apply(this, callArguments);
    };
  }
  countCalls("GPUComputePassEncoder", "dispatchWorkgroups", () => ({ dispatches: 1 }));
  countCalls("GPUComputePassEncoder", "dispatchWorkgroupsIndirect", () => ({ dispatches: 1 }));
  countCalls("GPUQueue", "submit", () => ({ submissions: 1 }));
  countCalls("GPUDevice", "createComputePipeline", () => ({ pipelines: 1 }));
  countCalls(
    "GPUQueue",
    "writeBuffer",
    (_buffer, _bufferOffset, data: BufferSource, offset: number = 0, size?: number) => ({
      writes: 1,
      "bytes in": size ?? data.byteLength - offset,
    }),
  );
  countCalls("GPUBuffer", "mapAsync", function (this: { size: number }, _mode, offset: number = 0, size?: number) {
    return { reads: 1, "bytes out": size ?? this.size - offset };
  });

  let requestTime = 0;
  addEventListener("message", () => {
    requestTime = performance.now();
  });
  const send = postMessage.bind(self);
  const post = (message: Uint8Array, transfer: Transferable[]) => send(message, { transfer });
  Reflect.set(self, "postMessage", (message: Uint8Array, transfer: Transferable[]) => {
    // Wasm memory never shrinks, so its size is its peak.
    channel.postMessage({ [id]: { ...counters, memory: memory?.buffer.byteLength ?? 0 } });
    if (slowdown > 1 && String.fromCharCode(...message.subarray(2, 10)) === "Response") {
      setTimeout(post, (slowdown - 1) * (performance.now() - requestTime), message, transfer);
    } else post(message, transfer);
  });
}
