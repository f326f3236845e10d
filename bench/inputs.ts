// Synthetic data. `SEED` determines the values, the weights and the missing cells.

export const SEED = Number(process.env.HOLDOUT_SEED ?? 1);

/** `featureCount` is the number of columns x1, x2, ..., in addition to a few named columns. */
export interface Shape {
  kind: "table" | "series";
  rowCount: number;
  featureCount: number;
}

type Cell = string | number;

/** Marsaglia's xorshift. */
function createRng(): () => number {
  let state = Math.imul(SEED, 0x9e3779b9) | 1;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
}

const roundValue = (value: number) => Math.round(value * 1000) / 1000;
const drawNormal = (drawUniform: () => number) => 2 * (drawUniform() + drawUniform() + drawUniform() - 1.5);
const createArray = <T>(length: number, createItem: (index: number) => T) =>
  Array.from({ length }, (_, index) => createItem(index));
export const formatDay = (index: number) => new Date(Date.UTC(2000, 0, 1 + index)).toISOString().slice(0, 10);

/** `y` and `outcome` depend on the correlated x's, partly linearly. `age` and `shop` have missing values. */
function* generateTable({ rowCount, featureCount }: Shape): Generator<Cell[]> {
  const drawUniform = createRng();
  const weights = createArray(featureCount, (index) => drawNormal(drawUniform) / (index + 1));
  yield [
    "y",
    "outcome",
    "region",
    "shop",
    "age",
    "size",
    "day",
    "set",
    "fold",
    ...createArray(featureCount, (index) => `x${index + 1}`),
  ];
  const days = createArray(2000, formatDay);
  for (let row = 0; row < rowCount; row++) {
    const [common, region] = [drawNormal(drawUniform), Math.floor(drawUniform() * 6)];
    const xs = createArray(featureCount, () => roundValue(0.5 * common + drawNormal(drawUniform)));
    const linear = xs.reduce((total, x, index) => total + x * (weights[index] ?? 0), region / 5);
    const y = linear + Math.sin(2 * (xs[0] ?? 0)) * (xs[1] ?? 0) + drawNormal(drawUniform) / 2;
    yield [
      roundValue(y),
      y + drawNormal(drawUniform) > 1 ? "yes" : "no",
      `region ${region}`,
      drawUniform() < 0.03 ? "" : `shop ${Math.floor(drawUniform() ** 2 * 30)}`,
      drawUniform() < 0.05 ? "" : 18 + Math.floor(drawUniform() * 60),
      roundValue(Math.exp(drawNormal(drawUniform)) + 0.01),
      days[Math.floor(drawUniform() * days.length)] ?? "",
      row % 4 ? "train" : "test",
      row % 5,
      ...xs,
    ];
  }
}

/** Daily rows. `y` has a trend and a weekly season, and depends on x1; `price` has GARCH(1, 1) returns. */
function* generateSeries({ rowCount, featureCount }: Shape): Generator<Cell[]> {
  const drawUniform = createRng();
  yield ["date", "y", "guess", "price", "orders", ...createArray(featureCount, (index) => `x${index + 1}`)];
  let [xs, noise, price, variance] = [createArray(featureCount, () => 0), 0, 100, 1];
  for (let row = 0; row < rowCount; row++) {
    const expected = 100 + row / 50 + 8 * Math.sin((2 * Math.PI * row) / 7) + 0.6 * noise + (xs[0] ?? 0);
    const shock = Math.sqrt(variance) * drawNormal(drawUniform);
    noise = 0.6 * noise + 2 * drawNormal(drawUniform);
    [price, variance] = [price * (1 + shock / 100), 0.05 + 0.1 * shock ** 2 + 0.85 * variance];
    xs = xs.map((x) => roundValue(0.7 * x + drawNormal(drawUniform)));
    const orders = drawUniform() < 0.25 ? Math.ceil(drawUniform() * 5) : 0;
    yield [formatDay(row), roundValue(expected + noise), roundValue(expected), roundValue(price), orders, ...xs];
  }
}

export const generateRows = (shape: Shape) => ({ table: generateTable, series: generateSeries })[shape.kind](shape);
export const formatDelimited = (rows: Iterable<Cell[]>, separator = ",") =>
  `${Array.from(rows, (cells) => cells.join(separator)).join("\n")}\n`;

let cachedCsv = { key: "", text: "" };

export function createCsv(shape: Shape): string {
  const key = JSON.stringify(shape);
  if (cachedCsv.key !== key) cachedCsv = { key, text: formatDelimited(generateRows(shape)) };
  return cachedCsv.text;
}
