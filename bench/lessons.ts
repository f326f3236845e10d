import { readdirSync } from "node:fs";
import { readProjectFile, resolveFromRoot } from "./studies";

const LESSONS_DIRECTORY = "crates/examples/lessons";

/** Leaves out the lessons that would wait for a download of Chronos-2's weights. */
export const LESSONS: { id: string; steps: { controls?: { domain: { range?: object } }[] }[] }[] = readdirSync(
  resolveFromRoot(LESSONS_DIRECTORY),
)
  .map((file) => readProjectFile(`${LESSONS_DIRECTORY}/${file}`))
  .filter((text) => !text.includes('"model": "chronos"'))
  .map((text) => JSON.parse(text));
