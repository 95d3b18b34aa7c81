//! Judges a stored error by today's rules. The first release kept a fix only as words, and was less strict.

use super::{Obstacle, obstacles};
use crate::base::text;
use crate::trace::call::{Call, bash};

impl Obstacle {
    /// The error with only what may be recommended today.
    pub fn judged(&self) -> Self {
        let mut judged = if self.kind.is_some() { self.clone() } else { self.replayed() };
        judged.remedy.take_if(|remedy| !remedy.is_harmless());
        judged.fix = judged.remedy.as_ref().map(super::Remedy::words);
        judged
    }

    /// Adds the keys that today's rules give its error. The old ones stay, for the release that made them.
    pub fn add_todays_keys(&mut self) {
        for key in self.replayed().keys {
            text::push_new(&mut self.keys, key, usize::MAX);
        }
    }

    /// Makes the calls that the words tell of, and reads them again.
    fn replayed(&self) -> Self {
        let fix = self.fix.as_deref().unwrap_or_default();
        let quoted: Vec<&str> = fix.split('`').skip(1).step_by(2).collect();
        let worked = |command: &str| bash(command, true, "");
        let (failed, then): (&str, Vec<Call>) = match quoted[..] {
            _ if fix.contains('…') || self.call.starts_with('{') => (&self.call, Vec::new()),
            [new, old] if fix.starts_with('`') => (old, vec![worked(new)]),
            [first] if fix.starts_with("it worked with `") => (&self.call, vec![worked(first), worked(&self.call)]),
            [word] if fix.starts_with("it worked without") => {
                (&self.call, vec![worked(&self.call.replacen(&format!(" {word}"), "", 1))])
            }
            _ if fix.starts_with("ran ") && fix.ends_with("same call worked") && !fix.contains(" edited ") => {
                (&self.call, quoted.iter().copied().chain([self.call.as_str()]).map(worked).collect())
            }
            _ => (&self.call, Vec::new()),
        };
        let calls: Vec<Call> = [bash(failed, false, &self.error)].into_iter().chain(then).collect();
        let read = obstacles(&calls, "").into_iter().next().unwrap_or_default();
        // With no key, it was a test's failure or the last line of an output. An edit shows that it lay in the code.
        let is_specific = !self.keys.is_empty() && !fix.starts_with("edited ");
        let is_known = read.kind.is_some_and(|kind| kind.is_in_the_surroundings());
        Self {
            keys: if is_specific || (is_known && !fix.starts_with("edited ")) { read.keys } else { Vec::new() },
            kind: read.kind,
            about: read.about,
            call: read.call,
            remedy: read.remedy,
            rank: read.rank,
            ..self.clone()
        }
    }
}

#[test]
fn of_the_first_releases_fixes_only_the_right_ones_stand() {
    let judged = |call: &str, error: &str, fix: &str| {
        let (call, error, keys) = (call.to_owned(), error.to_owned(), vec!["0".to_owned()]);
        Obstacle { call, error, keys, fix: Some(fix.to_owned()), ..Obstacle::default() }.judged().fix
    };
    for (call, error, fix, stands) in [
        ("rg a src", "bash: rg: command not found", "`grep -r a src` worked in place of `rg a src`", true),
        ("npm test", "Error: Cannot find module './gen'", "ran `npm run codegen`, then the same call worked", true),
        ("pytest", "ImportError: no widget", "ran `docker compose down -v`, then the same call worked", false),
        ("bun run test", "error: no luck", "`bun run lint` worked in place of `bun run test`", false),
        ("git push", "error: failed to push some refs", "`git fetch` worked in place of `git push`", false),
    ] {
        assert_eq!(judged(call, error, fix).as_deref(), stands.then_some(fix));
    }
}
