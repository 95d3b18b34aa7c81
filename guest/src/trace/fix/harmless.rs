//! The commands that may be recommended. Whatever is not listed here is withheld.

use crate::base::paths::{is_anchored, slashed};
use crate::base::text::{among, base_name, contains_any};
use crate::trace::failure::unquoted;
use crate::trace::files::is_scratch;
use crate::trace::powershell::counterpart;
use crate::trace::shell::{INTERPRETERS, Purpose, Segment};

/// Programs that only look, unless they are told to write.
const LOOKING: &str = "ls cat head tail grep egrep ggrep rg ag find fd echo printf pwd which where command sed gsed awk \
    wc file stat sleep type tree printenv ps diff lsof ss netstat nl od xxd hexdump sort uniq cut tr jq yq du df date \
    true test [ less";
const GIT_LOOKING: &str = "status log diff show blame grep ls-files ls-remote rev-parse describe";
const GH_LOOKING: &str = "view list diff status checks";
/// Programs that change only the shell, or make something new.
const PREPARING: &str = "cd pushd export unset source . mkdir touch venv virtualenv nvm protoc configure";
pub const PACKAGE_MANAGERS: &str = "npm pnpm yarn bun deno corepack pip pipx uv poetry pdm pipenv conda mamba micromamba pixi \
    cargo rustup go bundle gem composer mvn mvnw gradle gradlew dotnet nuget mix swift pod flutter dart cabal stack \
    conan vcpkg cmake meson make just task rake rails brew apt apt-get apk dnf yum winget choco scoop mise asdf fnm \
    rbenv pyenv sdk playwright prisma buf sqlc alembic artisan terraform pre-commit direnv";
const PROVIDING: &str = "install i ci add require sync tidy get download fetch restore vendor venv use init generate gen \
    codegen build compile configure setup prepare bootstrap migrate autoload trust allow enable";
/// Other words by which a script's name says that it generates or starts something.
const SCRIPT_PURPOSES: &str = "regen regenerate typegen types proto protos stubs start up upgrade";
/// A task that names one of these may lose data, unless all its words are `ADDING_DATA`.
const DATA: &str = "db database migrate migration migrations seed ecto key secret";
const ADDING_DATA: &str =
    "db database migrate migration migrations ecto create prepare generate gen latest up dev test";
const SERVICE_FLAGS: &str = "-d --detach --build --wait -f --file -p --profile --env-file --user --now -D -l";
const SERVICES: &str = "docker podman docker-compose brew systemctl service pg_ctl colima";
/// Words that make any command unfit, wherever they stand in it.
const DESTRUCTIVE: &str = "drop dropdb delete destroy reset purge prune wipe flush flushall flushdb truncate kill down rm \
    remove uninstall erase nuke fresh zero rollback downgrade deploy publish release prod production";
/// In a script's name these count also inside a word, as in `cleardb.sh`.
const DESTRUCTIVE_PARTS: &str = "clean clear reset drop wipe flush purge delet destroy remov erase recreat truncat \
    teardown nuke kill stop restor revert overwrit push send upload";
/// Names of files that are there to be copied.
const TEMPLATES: &[&str] = &["example", "sample", "template", ".dist", "default", "development"];
/// Folders that tools make again by themselves.
const CACHES: &str = "node_modules __pycache__ .cache .pytest_cache .mypy_cache .ruff_cache .parcel-cache .turbo .next \
    .gradle .eslintcache CMakeCache.txt";

pub fn operands(segment: &Segment) -> Vec<&str> {
    segment.program().1.iter().map(|token| unquoted(token)).filter(|token| !token.starts_with('-')).collect()
}

pub fn is_destructive(words: &str) -> bool {
    words.to_lowercase().split(|c: char| !c.is_alphanumeric()).any(|word| among(word, DESTRUCTIVE))
}

pub fn only_looks(segment: &Segment) -> bool {
    let (program, arguments) = segment.program();
    let acts = arguments.iter().any(|token| among(token, "-delete -exec -execdir -x --exec"));
    let reads_history = program == "git" && operands(segment).iter().take(2).any(|verb| among(verb, GIT_LOOKING));
    let reads_forge = program == "gh" && operands(segment).iter().take(2).any(|verb| among(verb, GH_LOOKING));
    let asks_help = arguments.iter().any(|token| among(token, "--help --version"));
    segment.purpose != Purpose::Write
        && !acts
        && (among(counterpart(&program), LOOKING) || reads_history || reads_forge || asks_help)
}

/// A lock that a dead process left, or a cache. `Cargo.lock` and its like are neither.
fn is_leftover(path: &str) -> bool {
    let path = &*slashed(path);
    let is_inside = !is_anchored(path) && !path.contains("..");
    let is_stale_lock = path.ends_with(".pid") || (path.contains(".git/") && path.ends_with(".lock"));
    is_stale_lock || (is_inside && among(base_name(path), CACHES))
}

fn name_words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !c.is_alphanumeric())
}

fn keeps_data(name: &str) -> bool {
    !name_words(name).any(|word| among(word, DATA)) || name_words(name).all(|word| among(word, ADDING_DATA))
}

/// Whether the name of a task or script, such as `db:migrate` or `gen-types`, has one of these verbs and loses no data.
fn provides(name: &str, verbs: &str) -> bool {
    let name = base_name(name).to_lowercase();
    keeps_data(&name) && name_words(&name).any(|word| among(word, verbs))
}

fn only_fetches(git_operands: &[&str]) -> bool {
    match git_operands {
        ["submodule" | "lfs", verb, ..] => among(verb, "update init sync install fetch pull"),
        // The first may be the folder of `-C`.
        _ => git_operands.iter().take(2).any(|verb| among(verb, "fetch pull")),
    }
}

/// The words of a command from its script on, if it runs a script that the project keeps.
fn project_script(segment: &Segment) -> Option<Vec<&str>> {
    let words = segment.words().iter().map(|word| unquoted(word));
    let is_runner = |word: &&str| {
        let name = word.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        word.contains('=') || among(name, INTERPRETERS)
    };
    let words: Vec<&str> = words.skip_while(is_runner).collect();
    let script = *words.first()?;
    let is_inside = !is_anchored(script) && !script.starts_with(['-', '<']) && !script.contains("..");
    let is_file = script.contains(['/', '.']) && segment.purpose == Purpose::Run;
    (is_file && is_inside && !is_scratch(script)).then_some(words)
}

/// Whether a script's name and arguments give no sign that it loses anything.
fn is_plain_script(segment: &Segment) -> bool {
    let is_plain = |word: &&str| {
        let stem = base_name(word).split('.').next().unwrap_or_default().to_lowercase();
        keeps_data(&stem) && !DESTRUCTIVE_PARTS.split(' ').any(|part| stem.contains(part))
    };
    project_script(segment).is_some_and(|words| words.iter().all(is_plain))
}

/// Whether a step is a script of the project whose name does not say what it does.
pub fn is_unknown_script(segment: &Segment) -> bool {
    let says_so = |word: &&str| {
        let stem = base_name(word).split('.').next().unwrap_or_default();
        provides(stem, PROVIDING) || provides(stem, SCRIPT_PURPOSES)
    };
    project_script(segment).is_some_and(|words| !words.iter().take(2).any(says_so))
}

/// Whether a command may be recommended as a step to take.
pub fn is_harmless(segment: &Segment) -> bool {
    let (program, arguments) = segment.program();
    let (program, operands) = (counterpart(&program), operands(segment));
    let line = segment.text();
    if program == "rm" {
        return !operands.is_empty() && operands.iter().all(|path| is_leftover(path));
    }
    if program == "cp" {
        return matches!(operands[..], [from, to] if contains_any(base_name(from), TEMPLATES) && !is_destructive(to));
    }
    if only_looks(segment) {
        return !contains_any(&line, &["$(", "`"]) && segment.target().is_none();
    }
    if is_destructive(&line) || segment.target().is_some() {
        return false;
    }
    let has_verb = |verbs: &str| operands.iter().take(2).any(|operand| provides(operand, verbs));
    let has_plain_flags =
        arguments.iter().filter(|token| token.starts_with('-')).all(|flag| among(flag, SERVICE_FLAGS));
    let is_inline = arguments.iter().any(|token| among(token, "-c -e -") || token.starts_with("<<"));
    match program {
        "chmod" => operands.first().is_some_and(|mode| among(mode, "+x u+x 755")),
        "git" => only_fetches(&operands),
        "dotnet" if operands == ["ef", "database", "update"] => true,
        "alembic" => has_verb("upgrade"),
        // Only variables.
        "" => true,
        // `New-Item -Force` empties a file that is there.
        "touch" => !line.to_lowercase().contains("-force") || line.to_lowercase().contains("directory"),
        _ if among(program, INTERPRETERS) && is_inline => false,
        _ if among(program, SERVICES) && has_verb("up start") => has_plain_flags,
        _ if among(program, PACKAGE_MANAGERS) && (operands.is_empty() || has_verb(PROVIDING)) => true,
        _ if among(program, INTERPRETERS) && has_verb(PROVIDING) => true,
        _ => among(program, PREPARING) || segment.purpose == Purpose::Suite || is_plain_script(segment),
    }
}
