// The entry of every npm command: installs the npm packages, then runs the steps that are named.
// Whatever follows the first option goes to the steps: `node scripts/run.mjs bench --json FILE`.

import { installPackages, StepFailed } from "./shell.mjs";

const words = process.argv.slice(2);
const firstOption = words.findIndex((word) => word.startsWith("-"));
const options = firstOption < 0 ? [] : words.splice(firstOption);

try {
  installPackages();
  const { steps } = await import("./steps.mjs");
  if (words.length === 0 || !words.every((name) => Object.hasOwn(steps, name))) {
    throw new StepFailed(`Name one or more steps: ${Object.keys(steps).join(", ")}.`);
  }
  for (const name of words) {
    console.log(`\n▸ ${name}`);
    await steps[name](options);
  }
} catch (error) {
  console.error(error instanceof StepFailed ? `\n${error.message}` : error);
  process.exit(1);
}
