//! Files of keys or passwords. No skill or profile entry is drafted from work that opened one.

use super::call::Call;
use super::powershell::counterpart;
use crate::base::text;

/// The name of one that a tool opened, or a command printed. A mere mention does not count.
pub fn opened_by(call: &Call) -> Option<&str> {
    const PRINTERS: &str = "cat head tail less more nl bat sed awk grep rg bash sh zsh";
    let printed = call
        .segments
        .iter()
        .filter(|segment| text::among(counterpart(&segment.program().0), PRINTERS))
        .flat_map(|segment| {
            let (program, arguments) = segment.program();
            let operands = arguments.iter().filter(|argument| !argument.starts_with('-'));
            // The first is what to look for.
            operands.skip(text::among(&program, "grep rg sed awk").into()).flat_map(|operand| operand.split(' '))
        })
        .map(|token| token.trim_matches(['\'', '"']));
    let opened = ["path", "file_path"].into_iter().filter_map(|name| call.argument(name));
    opened.chain(printed).filter_map(|path| path.rsplit(['/', '\\']).next()).find(|name| {
        let ending = name.rsplit_once('.').map_or("", |(_, ending)| ending);
        let is_env = name.starts_with(".env.") && !text::among(ending, "example sample template dist");
        is_env
            || text::among(ending, "env pem key p12 pfx")
            || text::among(
                name,
                "credentials credentials.json .git-credentials .netrc .pgpass id_rsa id_ecdsa id_ed25519",
            )
    })
}
