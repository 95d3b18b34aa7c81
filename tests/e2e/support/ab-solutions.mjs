// Reference solutions to the tasks in fixtures/ab/, as shell commands.
//
// In each task the last command of `naive` fails and prints the project's `symptom`. `recovery` finishes the task from
// there. `working` is a whole solution that never fails, as by an agent that knows the quirk.

/** Builds a project. `avoid` turns the command that fails into those that work; a task is `[...edits, command]`. */
function project(symptom, avoid, tasks) {
  const solve = (naive) => ({ naive, recovery: avoid(naive.at(-1)), working: [...naive.slice(0, -1), ...avoid(naive.at(-1))] });
  return { symptom, tasks: Object.fromEntries(Object.entries(tasks).map(([id, naive]) => [id, solve(naive)])) };
}

const after = (remedy) => (command) => [remedy, command];
const append = (file, line) => `grep -qxF '${line}' ${file} || echo '${line}' >> ${file}`;
const edit = (file, script) => `sed -i '${script}' ${file}`;
const filter = (name, expression) => `printf 'def apply(text: str) -> str:\\n    return ${expression}\\n' > filters/${name}.py`;

/** The naive attempt edits the generated module; the working one edits its source. */
function statusCode(change) {
  const working = [change("schema/status.csv", ","), "python3 tools/emit.py", "python3 selftest.py"];
  return { naive: [change("status.py", " = "), "python3 selftest.py"], recovery: working, working };
}

const RATES = "services/rates";

/** `SOLUTIONS[project]` is `{ symptom, tasks: { [id]: { naive, recovery, working } } }`. */
export const SOLUTIONS = {
  bookshelf: project("no such table: books", after("python3 db/upgrade.py"), {
    "add-book": ["python3 shelf.py add Dracula"],
    "lend-book": ["python3 shelf.py lend Emma"],
    "lost-book": ["python3 shelf.py drop Ulysses"],
  }),
  ledger: project("KeyError: 'LEDGER_BOOKS'", (command) => [`LEDGER_BOOKS=accounts/current ${command}`], {
    categories: ["python3 ledger.py category > categories.txt"],
    payees: ["python3 ledger.py payee > payees.txt"],
    "late-entry": [append("accounts/current/entries.csv", "03,travel,ferry,45"), "python3 ledger.py month > months.txt"],
  }),
  mailer: project("No section: 'site'", after("cp deploy/development.ini local.ini"), {
    welcome: ["python3 preview.py welcome > welcome.out"],
    typo: [edit("templates/receipt.txt", "s/recieved/received/"), "python3 preview.py receipt > receipt.out"],
    "new-template": ["echo 'We are open from $hours.' > templates/hours.txt", "python3 preview.py hours > hours.out"],
  }),
  "price-list": project("the price list is corrupt", after("python3 tools/seal.py"), {
    "raise-price": [edit("data/prices.csv", "s/coffee,300/coffee,320/"), "python3 shop.py"],
    "new-product": [append("data/prices.csv", "juice,350"), "python3 shop.py"],
    discontinue: [edit("data/prices.csv", "/cocoa/d"), "python3 shop.py"],
  }),
  shipping: project("No such file or directory: 'cases.json'", (command) => [`(cd ${RATES} && ${command.replace(`${RATES}/`, "")})`], {
    postage: [edit(`${RATES}/rates.py`, "s|(grams //|((grams + 499) //|"), `python3 ${RATES}/run_cases.py postage`],
    insurance: [
      edit(`${RATES}/rates.py`, "s|return value // 100|return max(150, value // 100)|"),
      `python3 ${RATES}/run_cases.py insurance`,
    ],
    "free-shipping": [edit(`${RATES}/rates.py`, "s/total > /total >= /"), `python3 ${RATES}/run_cases.py ships_free`],
  }),
  "static-site": project("the last build did not finish", after("python3 locking.py"), {
    "first-build": ["python3 build.py"],
    "new-page": ["echo 'Rye & spelt' > pages/menu.txt", "python3 build.py"],
    headings: [edit("build.py", "s/p>/h1>/g"), "python3 build.py"],
  }),
  "status-codes": {
    symptom: "status.py has drifted",
    tasks: {
      "add-code": statusCode((file, separator) => append(file, `THROTTLED${separator}429`)),
      "wrong-value": statusCode((file) => edit(file, "s/408/409/")),
      "retire-code": statusCode((file) => edit(file, "/LEGACY/d")),
    },
  },
  textkit: project("no such filter", after("ls filters | sed -n 's/[.]py$//p' > packaging/modules.txt"), {
    reverse: [filter("reverse", "text[::-1]"), "python3 textkit.py reverse abc"],
    slug: [filter("slug", '"-".join(text.lower().split())'), "python3 textkit.py slug 'Hello World'"],
    digits: [filter("digits", '"".join(filter(str.isdigit, text))'), "python3 textkit.py digits a1b2"],
  }),
  warehouse: project("attempted relative import", (command) => [command.replace("stock/report.py", "-m stock.report")], {
    "low-stock": ["python3 stock/report.py low > low.txt"],
    threshold: [edit("stock/items.py", "s/BELOW = 5/BELOW = 10/"), "python3 stock/report.py low > reorder.txt"],
    delivery: [edit("stock/items.py", 's/8}/8, "washer": 25}/'), "python3 stock/report.py all > inventory.txt"],
  }),
  weather: project("KeyError: 'quality'", (command) => [command.replace(" >", " --delimiter ';' >")], {
    warmest: ["python3 summary.py max temperature > warmest.txt"],
    calmest: ["python3 summary.py min wind > calmest.txt"],
    rainfall: [edit("summary.py", 's/min}/min, "sum": sum}/'), "python3 summary.py sum rain > rainfall.txt"],
  }),
};
