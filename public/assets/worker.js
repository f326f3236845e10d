// The page compiles a worker's wasm once and sends it as the first message, so that all share its code.
// Every failure is reported as an `error` event, on which the page replaces the worker.

if (self.GPUAdapter) {
  // burn does not report a lost device or a failed buffer allocation.
  const requestDevice = GPUAdapter.prototype.requestDevice;
  GPUAdapter.prototype.requestDevice = async function (descriptor) {
    const device = await requestDevice.call(this, descriptor);
    device.lost.then(({ message }) => reportError(new Error(`the GPU was lost: ${message}`)));
    device.addEventListener("uncapturederror", ({ error }) => reportError(new Error(error.message)));
    return device;
  };
}

self.onunhandledrejection = ({ reason }) => reportError(reason);
// start.js sets `bindingsUrl` in its copy of this script.
const bindings = import(self.bindingsUrl ?? `./${self.name}.js`);
self.onmessage = async ({ data: compiledModule }) => {
  const { default: start } = await bindings;
  await start({ module_or_path: compiledModule });
};
