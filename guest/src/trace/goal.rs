//! Whether a simple command tests, lints or builds, and whether it does so for the whole project.

use serde::{Deserialize, Serialize};

use crate::base::paths;
use crate::base::text::{among, base_name, starts_with_any};

/// What a project's own command is for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Goal {
    #[default]
    Test,
    Lint,
    Build,
}

impl Goal {
    pub const ALL: [Self; 3] = [Self::Test, Self::Lint, Self::Build];

    pub fn name(self) -> &'static str {
        match self {
            Self::Test => "test",
            Self::Lint => "lint",
            Self::Build => "build",
        }
    }
}

const TESTERS: &str = "pytest unittest tox nox jest vitest mocha ava rspec cucumber phpunit pest paratest behat ctest \
    bats prove busted invoke-pester";
const LINTERS: &str = "eslint biome oxlint stylelint ruff mypy pyright flake pylint shellcheck golangci-lint \
    staticcheck rubocop standardrb phpstan psalm phpcs ktlint detekt swiftlint clang-tidy cppcheck svelte-check";
const COMPILERS: &str = "tsc vue-tsc msbuild ninja webpack";
/// Programs that are told what to do by a verb, or by the name of one of the project's tasks.
const TASK_RUNNERS: &str = "npm pnpm yarn bun deno node turbo nx ng vite next playwright make gmake just task mise \
    hatch pdm pixi poe rake rails composer artisan manage mvn mvnw gradle gradlew ant sbt lein bazel cmake meson \
    xcodebuild rebar dune";
/// The same, but their `run` starts the product.
const TOOLCHAINS: &str = "cargo go dotnet swift mix zig flutter dart stack cabal";
/// Programs that start another, named further on.
const LAUNCHERS: &str = "env npx bunx uvx corepack xvfb-run uv poetry pdm hatch pipenv conda mamba micromamba pixi \
    bundle fnm volta mise asdf direnv dotenv docker docker-compose podman nix npm pnpm yarn bun composer python py php \
    ruby node bash sh pwsh powershell coverage";
/// With one of these verbs, a launcher names a tool without running it.
const MANAGING: &str =
    "install uninstall sync i add remove update upgrade require show info view list ls why which pip pull logs -c -e";

/// Options whose value names no part of the project's tests.
const VALUED: &str = "-C -D -W -A -j -n -c -f -F -w --filter --prefix --cwd --dir --workspace --features --project \
    --config --configuration --target --preset --build --test-dir --manifest-path --timeout -timeout --reporter -tags \
    --max-warnings --profile -scheme";
/// Options that pick some of the tests, run none, never end, or change files.
const PARTIAL: &str = "-k -m -t -g -e -p -R -u -o -run -bench -list -update -pl -Dtest --grep --filter --tests --test \
    --bin --example --package --only --tag --group --testPathPattern --testPathPatterns --testNamePattern \
    --test-name-pattern --lf --last-failed --failed --watch --fix --write --apply --update --autocorrect -a --dry-run";
const IDLE: &str = "--help -h --version version --no-run --co --collect-only --list --listTests -DskipTests";
/// Arguments that still mean all of it.
const EVERYTHING: &str = ". ./... ... //... src test tests spec lib app all run check analyse discover clean build";
/// Parts of a task's name that make it more than a check.
const SIDE_EFFECTS: &str = "fix write update watch dev deploy publish push release reset drop setup seed prepare";

/// A command's goal.
pub struct Aim {
    pub goal: Goal,
    /// Whether it covers the project, and only checks or builds it.
    pub is_whole: bool,
}

fn program_name(token: &str) -> String {
    let file = base_name(token).to_lowercase();
    let stem = file.split('.').next().unwrap_or_default();
    stem.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned()
}

fn is_tool(name: &str) -> bool {
    [TESTERS, LINTERS, COMPILERS, TASK_RUNNERS, TOOLCHAINS].iter().any(|list| among(name, list))
}

/// Whether it is one of the project's own scripts, such as `./x` or `scripts/test.sh`.
fn is_script(token: &str) -> bool {
    starts_with_any(&paths::slashed(token), &["./", "bin/", "script/", "scripts/", "tools/"])
        || among(token, "test.sh runtests.py run_tests.py run_tests.sh run-tests.sh build.sh lint.sh")
}

/// The command from the program that does the work, past variables and launchers.
fn past_launchers<'a, 'b>(words: &'a [&'b str]) -> Option<&'a [&'b str]> {
    let words = &words[words.iter().position(|word| !word.contains('=') && *word != "&")?..];
    let name = program_name(words[0]);
    if among(&name, LAUNCHERS) {
        for (at, word) in words.iter().enumerate().skip(1) {
            // After `bun test`, what looks like a tool is the name of a test.
            if among(word, MANAGING) || (among(&name, TASK_RUNNERS) && goal_of_task(word).is_some()) {
                break;
            }
            if is_tool(&program_name(word)) || is_script(word) {
                return past_launchers(&words[at..]);
            }
        }
    }
    (is_tool(&name) || is_script(words[0])).then_some(words)
}

fn name_parts(task: &str) -> impl Iterator<Item = &str> {
    task.split([':', '-', '_', '.'])
}

/// Of a verb or a task's name, such as `test:unit` or `:app:assemble`.
fn goal_of_task(task: &str) -> Option<Goal> {
    if task.starts_with('-') || task.contains('/') {
        return None;
    }
    // In `licences:check` it is some other thing that is checked.
    let checks_code = starts_with_any(task, &["check", "type", "format", "fmt"]);
    name_parts(task).find_map(|part| match part {
        "check" if !checks_code => None,
        _ if among(part, "test tests runtests spec e2e nextest eunit runtest") => Some(Goal::Test),
        _ if part.ends_with("Test") => Some(Goal::Test),
        _ if among(part, "lint clippy vet check typecheck credo dialyzer analyze analyse") => Some(Goal::Lint),
        _ if among(part, "build compile assemble assembleDebug package") => Some(Goal::Build),
        _ => None,
    })
}

/// The goal of a task runner's verb, and where the verb is.
fn goal_of_verb(program: &str, arguments: &[&str]) -> Option<(Goal, usize)> {
    let mut is_value = false;
    for (at, &word) in arguments.iter().enumerate() {
        if std::mem::replace(&mut is_value, among(word, VALUED) || word == "workspace") {
            continue;
        }
        let goal = match (program, word) {
            ("make" | "gmake" | "gradle" | "gradlew", "check") | ("mvn" | "mvnw", "verify") => Some(Goal::Test),
            ("node", "--test") => Some(Goal::Test),
            ("cargo", "check") | ("cmake", "--build") | ("make" | "gmake", "all") => Some(Goal::Build),
            ("node", _) if !arguments.contains(&"--run") => None,
            _ => goal_of_task(word),
        };
        if let Some(goal) = goal {
            return Some((goal, at));
        }
        let leads_to_task = among(word, "run run-script task workspace") && !among(program, TOOLCHAINS);
        if !(leads_to_task || word == "clean" || word.starts_with(['-', '+']) || word.contains('=')) {
            return None;
        }
    }
    None
}

fn covers_everything(arguments: &[&str]) -> bool {
    let mut is_value = false;
    arguments.iter().all(|&word| {
        let follows_option = std::mem::replace(&mut is_value, among(word, VALUED));
        if word.starts_with('-') {
            !among(word.split('=').next().unwrap_or(word), PARTIAL)
        } else {
            follows_option || among(word.trim_end_matches('/'), EVERYTHING)
        }
    })
}

/// Whether a flag makes a command do nothing, or only a part of its work.
pub fn is_idle_or_partial(flag: &str) -> bool {
    let name = flag.split('=').next().unwrap_or(flag);
    among(name, IDLE) || among(name, PARTIAL)
}

fn only_checks(task: &str) -> bool {
    !name_parts(task).any(|part| among(part, SIDE_EFFECTS))
}

/// What a simple command aims at. `words` holds no redirection.
pub fn aim(words: &[&str]) -> Option<Aim> {
    let (first, arguments) = past_launchers(words)?.split_first()?;
    if arguments.iter().any(|word| among(word, IDLE)) {
        return None;
    }
    let name = program_name(first);
    let is_bare_make =
        among(&name, "make gmake") && arguments.iter().all(|word| word.starts_with("-j") || word.parse::<u8>().is_ok());
    let own_goal = match name.as_str() {
        "tsc" | "vue-tsc" if arguments.contains(&"--noEmit") => Some(Goal::Lint),
        "ruff" | "biome" if arguments.contains(&"format") => return None,
        "rake" if arguments.is_empty() => Some(Goal::Test),
        name if among(name, TESTERS) => Some(Goal::Test),
        name if among(name, LINTERS) => Some(Goal::Lint),
        name if among(name, COMPILERS) || is_bare_make => Some(Goal::Build),
        name if !is_tool(name) => goal_of_task(name),
        _ => None,
    };
    if let Some(goal) = own_goal {
        return Some(Aim { goal, is_whole: only_checks(&name) && covers_everything(arguments) });
    }
    let (goal, at) = goal_of_verb(&name, arguments)?;
    Some(Aim { goal, is_whole: only_checks(arguments[at]) && covers_everything(&arguments[at + 1..]) })
}

#[cfg(test)]
mod tests {
    use super::Goal::{Build, Lint, Test};
    use super::*;

    #[test]
    fn whole_commands_are_told_from_narrow_ones() {
        for (command, expected) in [
            ("./gradlew test", Some((Test, true))),
            ("mvn -q clean verify", Some((Test, true))),
            ("mvn test -Dtest=CartTest", Some((Test, false))),
            ("bundle exec rspec", Some((Test, true))),
            ("bundle exec rspec spec/cart_spec.rb:12", Some((Test, false))),
            ("vendor/bin/phpunit", Some((Test, true))),
            ("php artisan test", Some((Test, true))),
            ("MIX_ENV=test mix credo --strict", Some((Lint, true))),
            ("dotnet test --filter Cart", Some((Test, false))),
            ("docker compose exec web python manage.py test", Some((Test, true))),
            ("python3 -m unittest discover", Some((Test, true))),
            ("cmake --build build", Some((Build, true))),
            ("make -j8", Some((Build, true))),
            ("make check", Some((Test, true))),
            ("pnpm --filter shop build", Some((Build, true))),
            ("npm run lint:fix", Some((Lint, false))),
            ("cargo clippy --tests -- -D warnings", Some((Lint, false))),
            ("./scripts/test.sh", Some((Test, true))),
            ("cargo test --no-run", None),
            ("cargo run -- test", None),
            ("npm install jest", None),
            ("grep -r pytest .", None),
            ("test -f Makefile", None),
        ] {
            let words: Vec<&str> = command.split(' ').collect();
            assert_eq!(aim(&words).map(|aim| (aim.goal, aim.is_whole)), expected, "{command}");
        }
    }
}
