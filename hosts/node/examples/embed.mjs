import { Pawl, projectAt } from "pawl";

const [pawl, project, task] = [new Pawl(), projectAt(process.cwd()), "Fix the failing checkout test"];
console.log(pawl.selectExperiences({ project, text: task }).text); // goes into the prompt
const watch = pawl.watch(); // one for each model response
const deltas = Array(500).fill("Let me check the total once more. ");
console.log(`cut at delta ${deltas.findIndex((delta) => watch.feed("reasoning", delta))}`);
watch.close();
const ran = (input, ok, output) => ({ tool: "bash", input, ok, output });
const steps = [ran("npm test", false, "Error: TZ is not set"), ran("TZ=UTC npm test", true, "12 passed")];
console.log(pawl.evaluateTurn({ id: crypto.randomUUID(), project, task, steps, answer: "Fixed.", end: "completed" }).verdict);
