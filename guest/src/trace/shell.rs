//! A forgiving reader of shell commands. Input may be clipped, or meant for another shell, and quotes
//! must survive for display, so a strict word splitter would not do.

use std::borrow::Cow;

use super::powershell;
use crate::base::paths;
use crate::base::text::{among, base_name, contains_any, starts_with_any};

/// What a simple command is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// The project's tests, lint or build.
    Suite,
    /// Any other code.
    Run,
    /// A change to the environment.
    Setup,
    Write,
    Other,
}

/// How a simple command is joined to the one before it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Link {
    /// It runs in any case.
    #[default]
    Then,
    And,
    Or,
    Pipe,
}

/// One simple command, as tokens with their quotes.
#[derive(Debug, Clone)]
pub struct Segment {
    pub tokens: Vec<String>,
    pub purpose: Purpose,
    pub link: Link,
}

const FILTERS: &str = "tail head grep tee cat sort uniq wc less cut sed awk tr";
const WRAPPERS: &str = "sudo env time timeout npx bunx xvfb-run & do then";
pub const LAUNCHERS: &str =
    "uv poetry pdm hatch pipenv conda micromamba pixi bundle fnm volta mise asdf direnv dotenv docker";
const RUNNERS: &str = "pytest unittest tox nox jest vitest mocha rspec phpunit ctest bats invoke-pester tsc eslint biome ruff mypy flake shellcheck golangci-lint msbuild ninja";
const BUILDERS: &str = "cargo go npm pnpm yarn bun deno mvn mvnw gradle gradlew make just dotnet swift mix rake sbt bazel cmake meson zig flutter composer";
pub const INTERPRETERS: &str =
    "python py node ruby php perl java bash sh pwsh powershell tsx ts-node gcc g++ cc clang javac rustc";
const GOALS: &[&str] = &["test", "check", "lint", "build", "clippy", "vet", "verify", "compile"];
const SETUP_PROGRAMS: &str =
    "export unset source . mkdir touch chmod chown ln cp mv venv virtualenv nvm rustup configure";
const SETUP_VERBS: &str = "install uninstall add ci sync tidy get venv activate generate codegen migrate restore up";

/// Splits a command line, leaving out here-documents, comments, `2>…` and filters such as `| tail`.
pub fn segments(command: &str) -> Vec<Segment> {
    let mut segments = with_filters(command);
    segments.retain(|segment| !segment.is_filter());
    segments
}

/// Like `segments`, but with the filters, which can fail too.
pub fn with_filters(command: &str) -> Vec<Segment> {
    let mut reader = Reader::default();
    for line in continued(command).lines() {
        match &reader.heredoc_end {
            Some(end) if line.trim() == end => reader.heredoc_end = None,
            // The command goes on after the end of a here-string.
            Some(end) if end.ends_with('@') && line.starts_with(end) => {
                reader.heredoc_end = None;
                reader.line(&line[2..]);
            }
            Some(_) => {}
            None => reader.line(line),
        }
    }
    reader.end_segment();
    reader.segments
}

/// Joins the lines that a POSIX shell, PowerShell or `cmd` is told to join.
fn continued(command: &str) -> Cow<'_, str> {
    if !contains_any(command, &["\r\n", "\\\n", " `\n", " ^\n"]) {
        return command.into();
    }
    command.replace("\r\n", "\n").replace("\\\n", " ").replace(" `\n", " ").replace(" ^\n", " ").into()
}

#[derive(Default)]
struct Reader {
    segments: Vec<Segment>,
    tokens: Vec<String>,
    token: String,
    quote: Option<char>,
    link: Link,
    /// Set after a `2>` that stands alone, whose file comes next.
    skips_token: bool,
    heredoc_end: Option<String>,
}

impl Reader {
    fn line(&mut self, line: &str) {
        if let Some((start, quote)) = here_string(line).filter(|_| self.quote.is_none()) {
            self.line(start);
            self.heredoc_end = Some(format!("{quote}@"));
            return;
        }
        let mut chars = line.chars().chain(['\n']).peekable();
        let mut before = '\n';
        while let Some(c) = chars.next() {
            let doubled = before == c || chars.peek() == Some(&c);
            match c {
                _ if self.quote.is_some() => {
                    self.token.push(c);
                    self.quote = self.quote.filter(|&quote| c != quote || (c == '"' && before == '\\'));
                }
                '\\' if chars.peek().is_some_and(|next| matches!(next, '\'' | '"')) => {
                    self.token.push(c);
                    self.token.extend(chars.next());
                }
                '#' if self.token.is_empty() => return self.end_segment(),
                ';' | '|' | '\n' | '&' if (c == '\n' || before != '\\') && (c != '&' || doubled) => {
                    self.end_segment();
                    self.link = match c {
                        '|' if doubled => Link::Or,
                        '|' => Link::Pipe,
                        '&' => Link::And,
                        // A line may end in an operator.
                        '\n' => self.link,
                        _ => Link::Then,
                    };
                }
                _ if c.is_whitespace() => self.end_token(),
                _ => {
                    self.token.push(c);
                    self.quote = matches!(c, '\'' | '"').then_some(c);
                }
            }
            // In a path such as `"C:\shop\"` a backslash escapes nothing.
            let is_separator = c == '\\' && paths::has_drive(self.token.trim_start_matches('"'));
            before = if is_separator { '/' } else { c };
        }
    }

    fn end_token(&mut self) {
        let token = std::mem::take(&mut self.token);
        if token.starts_with("<<") || (!token.is_empty() && self.tokens.last().is_some_and(|last| last == "<<")) {
            let end = token.trim_matches(['<', '-', '\'', '"']);
            self.heredoc_end = (!end.is_empty() && !token.starts_with("<<<")).then(|| end.to_owned());
        }
        if token.is_empty() {
            return;
        }
        let is_skipped = std::mem::replace(&mut self.skips_token, among(&token, "2> 2>>"));
        if !is_skipped && !token.starts_with("2>") {
            self.tokens.push(token);
        }
    }

    fn end_segment(&mut self) {
        self.end_token();
        let tokens = without_subshell(std::mem::take(&mut self.tokens));
        if !tokens.is_empty() {
            let mut segment = Segment { tokens, purpose: Purpose::Other, link: std::mem::take(&mut self.link) };
            segment.purpose = segment.classify();
            self.segments.push(segment);
        }
    }
}

/// What comes before the `@'` or `@"` with which a line opens one of PowerShell's here-strings, and that quote.
fn here_string(line: &str) -> Option<(&str, char)> {
    let opened = |quote| Some((line.trim_end().strip_suffix(quote)?.strip_suffix('@')?, quote));
    let is_outside_quotes = |&(start, quote): &(&str, char)| start.matches(quote).count() % 2 == 0;
    opened('\'').or_else(|| opened('"')).filter(is_outside_quotes)
}

/// Drops the parentheses of `(cd app && make)`, and keeps those of `echo $(date)`.
fn without_subshell(mut tokens: Vec<String>) -> Vec<String> {
    if let Some(first) = tokens.first_mut() {
        *first = first.trim_start_matches('(').to_owned();
    }
    let count = |sign| tokens.iter().map(|token| token.matches(sign).count()).sum::<usize>();
    if count(')') > count('(')
        && let Some(last) = tokens.last_mut().filter(|last| last.ends_with(')'))
    {
        last.pop();
    }
    tokens.retain(|token| !token.is_empty());
    tokens
}

fn program(tokens: &[String]) -> (String, &[String]) {
    let is_prefix = |token: &String| {
        token.contains('=') || token.starts_with(|c: char| c.is_ascii_digit() || c == '-') || among(token, WRAPPERS)
    };
    let Some(at) = tokens.iter().position(|token| !is_prefix(token)) else { return (String::new(), &[]) };
    let file = base_name(tokens[at].trim_matches(['\'', '"'])).to_lowercase();
    let name = powershell::without_ending(&file).trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let rest = &tokens[at + 1..];
    match (name, rest.first().map(String::as_str)) {
        ("python" | "py", Some("-m")) | ("pnpm", Some("exec")) if rest.len() > 1 => program(&rest[1..]),
        // A launcher, such as `uv run` or `docker compose exec`, has options and names of its own before the program.
        (_, Some(verb)) if rest.len() > 1 && (among(name, LAUNCHERS) && among(verb, "run exec x compose")) => {
            let is_known = |token: &String| [RUNNERS, BUILDERS, INTERPRETERS].iter().any(|list| among(token, list));
            let start = rest.iter().position(is_known).or((!name.starts_with("docker")).then_some(1));
            start.map_or_else(|| (name.to_owned(), rest), |start| program(&rest[start..]))
        }
        ("", _) => (file, rest),
        _ => (name.to_owned(), rest),
    }
}

impl Segment {
    pub fn first(&self) -> &str {
        &self.tokens[0]
    }

    /// The first word or, for a command of Windows, the POSIX one that does the same.
    pub fn verb(&self) -> &str {
        powershell::counterpart(self.first())
    }

    /// Whether it is written as only PowerShell would take it.
    pub fn is_powershell(&self) -> bool {
        (self.first().contains('-') && self.verb() != self.first()) || starts_with_any(self.first(), &["$env:", ".\\"])
    }

    pub fn text(&self) -> String {
        self.tokens.join(" ")
    }

    /// The tokens up to any redirection.
    pub fn words(&self) -> &[String] {
        let end = self.tokens.iter().skip(1).position(|token| starts_with_any(token, &[">", "&>", "1>", "*>"]));
        &self.tokens[..end.map_or(self.tokens.len(), |at| at + 1)]
    }

    pub fn is_filter(&self) -> bool {
        let names_file = self.target().is_some() || self.is_powershell();
        let writes = self.purpose == Purpose::Write && names_file;
        self.link == Link::Pipe && among(self.verb(), FILTERS) && !writes
    }

    /// The program and its arguments, past variables and wrappers, so that all its spellings compare equal.
    pub fn program(&self) -> (String, &[String]) {
        program(&self.tokens)
    }

    /// The file that output is redirected to.
    pub fn target(&self) -> Option<&str> {
        let at = self.tokens.iter().position(|token| token.starts_with('>'))?;
        let attached = self.tokens[at].trim_start_matches('>');
        let target = if attached.is_empty() { self.tokens.get(at + 1)? } else { attached };
        (!starts_with_any(target, &["/dev/", "&"]) && !among(target, "$null nul NUL")).then_some(target)
    }

    /// Whether it runs one of the project's own tools, such as a generator, and not a test or a demonstration.
    pub fn is_project_tool(&self) -> bool {
        let is_tool = |token: &String| {
            let path = paths::slashed(token);
            let path = path.trim_start_matches("./");
            starts_with_any(path, &["tools/", "scripts/", "bin/"])
                || starts_with_any(base_name(path), &["gen", "regen"])
        };
        self.purpose == Purpose::Run && self.tokens.iter().take(3).any(is_tool) && !self.text().contains("test")
    }

    fn classify(&self) -> Purpose {
        let (program, rest) = self.program();
        let program = powershell::counterpart(&program);
        let plain: Vec<&str> =
            rest.iter().map(String::as_str).filter(|token| !token.starts_with('-')).take(3).collect();
        let verb = plain.first().copied().unwrap_or_default();
        let in_place = among(program, "sed perl") && rest.iter().any(|token| starts_with_any(token, &["-i", "-pi"]));
        let redirected = among(program, "cat echo printf sed awk") && self.target().is_some();
        let has_setup_verb = plain.iter().take(2).any(|word| among(word, SETUP_VERBS))
            && !among(program, "git grep rg echo ls find cat which");
        // Not `git checkout`: given a file it discards work, which no hint should suggest.
        let is_git_setup = program == "git" && among(verb, "clone switch fetch pull init config submodule rebase");
        if rest.iter().take(2).any(|token| among(token, "--version --help")) {
            Purpose::Other
        } else if in_place
            || redirected
            || among(program, "patch apply_patch tee")
            || (program, verb) == ("git", "apply")
        {
            Purpose::Write
        } else if among(program, SETUP_PROGRAMS) || self.first().starts_with("$env:") || is_git_setup || has_setup_verb
        {
            Purpose::Setup
        } else if among(program, RUNNERS)
            || (program == "make" && ["", "all", "ci"].contains(&verb))
            || (among(program, BUILDERS) && contains_any(&plain.join(" "), GOALS))
        {
            Purpose::Suite
        } else if among(program, INTERPRETERS)
            && rest.iter().any(|token| among(token, "-c -e -") || token.starts_with("<<"))
        {
            Purpose::Run
        } else {
            self.classify_script(program, &plain, rest)
        }
    }

    /// A script is the project's runner when it is named for running tests, or takes `test` as its verb.
    fn classify_script(&self, program: &str, plain: &[&str], rest: &[String]) -> Purpose {
        let is_local = |token: &String| {
            starts_with_any(&paths::slashed(token), &["./", "bin/", "scripts/"])
                && powershell::without_ending(base_name(token)).eq_ignore_ascii_case(program)
        };
        let is_module = |pair: &[String]| base_name(&pair[0]).starts_with("python") && pair[1] == "-m";
        let script = match plain.first() {
            Some(script) if among(program, INTERPRETERS) => script,
            _ if self.tokens.iter().any(is_local)
                || (program != "pip" && self.tokens.windows(2).any(is_module))
                || [".py", ".sh", ".ps"].iter().any(|ending| program.ends_with(ending)) =>
            {
                program
            }
            _ if program == "node" && rest.iter().any(|token| token == "--test") => return Purpose::Suite,
            _ if among(program, BUILDERS) => return Purpose::Run,
            _ => return Purpose::Other,
        };
        let stem = base_name(script).split('.').next().unwrap_or_default();
        let is_runner = among(stem, "test tests runtests run_tests run-tests check lint build")
            || plain.iter().take(2).any(|word| GOALS.contains(word));
        if is_runner { Purpose::Suite } else { Purpose::Run }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn noise_is_dropped_and_quotes_are_kept() {
        let command = "cd app && cat > x.py << 'EOF'\nimport a; b\nEOF\n# why\ngrep 'a|b; c' x 2>&1 | tail -5 # again";
        let texts: Vec<String> = segments(command).iter().map(Segment::text).collect();
        assert_eq!(texts, ["cd app", "cat > x.py << 'EOF'", "grep 'a|b; c' x"]);
    }

    #[test]
    fn a_subshell_loses_its_parentheses_and_a_filter_that_writes_is_kept() {
        let texts: Vec<String> =
            segments("(cd a && make b); echo $(date) | sed s/x// > c").iter().map(Segment::text).collect();
        assert_eq!(texts, ["cd a", "make b", "echo $(date)", "sed s/x// > c"]);
    }

    #[test]
    fn an_escaped_quote_opens_nothing_and_a_redirection_takes_its_file() {
        let found = with_filters(r"echo it\'s && pytest 2> /dev/null | tail || true; ls");
        let found: Vec<_> = found.iter().map(|segment| (segment.first(), segment.tokens.len(), segment.link)).collect();
        let links = [("pytest", 1, Link::And), ("tail", 1, Link::Pipe), ("true", 1, Link::Or), ("ls", 1, Link::Then)];
        assert_eq!(found[1..], links);
    }

    #[test]
    fn commands_are_told_apart_by_purpose() {
        for (command, purpose) in [
            ("CI=1 timeout 60 /usr/bin/python3.11 -m pytest -q", Purpose::Suite),
            ("python manage.py test shop", Purpose::Suite),
            ("cargo test --workspace", Purpose::Suite),
            ("uv run --env-file .env.test pytest api", Purpose::Suite),
            ("fnm exec --using=22 pnpm test", Purpose::Suite),
            ("docker compose exec web python manage.py test", Purpose::Suite),
            ("docker compose up -d", Purpose::Setup),
            ("python demo.py", Purpose::Run),
            ("make clean", Purpose::Run),
            ("python3 -m shop.report low", Purpose::Run),
            ("python -m pip list", Purpose::Other),
            ("pip install requests", Purpose::Setup),
            ("sed -i s/a/b/ x.py", Purpose::Write),
            ("grep install README.md", Purpose::Other),
            ("pytest --version", Purpose::Other),
        ] {
            assert_eq!(segments(command)[0].purpose, purpose, "{command}");
        }
    }
}
