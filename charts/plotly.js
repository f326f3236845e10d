// plotly.js with the three trace types that Holdout draws. Initialisation and the first render would each block
// the main thread, so they are split into short tasks.

const yieldToEventLoop = () => new Promise((resolve) => setTimeout(resolve));

const x = ["2020-01-01", "2020-02-01"];
const WARM_UP_TRACES = [[], [{ x, y: [1, 2], name: "a" }], [{ x, y: [1, 2], name: "a", type: "bar" }]];

async function initializePlotly() {
  await import("plotly.js/src/plots/cartesian/axes");
  await yieldToEventLoop();
  const { default: Plotly } = await import("plotly.js/lib/core");
  Plotly.register([(await import("plotly.js/lib/bar")).default, (await import("plotly.js/lib/heatmap")).default]);
  const container = document.createElement("div");
  for (const data of WARM_UP_TRACES) {
    await yieldToEventLoop();
    const layout = { width: 400, height: 300, showlegend: true, yaxis: { automargin: true, title: { text: "y" } } };
    await Plotly.react(container, data, layout, { displayModeBar: false });
  }
  Plotly.purge(container);
  globalThis.Plotly = Plotly;
}

globalThis.plotlyIsReady = initializePlotly();
