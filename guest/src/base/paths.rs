//! Paths as Windows writes them, which a log may hold on any platform.

use std::borrow::Cow;

use super::text::starts_with_any;

/// Whether a path begins as `C:\` or `c:/` does.
pub fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', b'\\' | b'/', ..] if letter.is_ascii_alphabetic())
}

/// Whether a path starts from a root, a drive, a home or a variable, and so may lead out of the project.
pub fn is_anchored(path: &str) -> bool {
    starts_with_any(path, &["/", "\\", "~", "$", "%"]) || has_drive(path)
}

/// One spelling for a path: with forward slashes, a capital drive letter, and no `\\?\`.
pub fn slashed(path: &str) -> Cow<'_, str> {
    if !path.contains('\\') && !has_drive(path) {
        return path.into();
    }
    let mut path = path.strip_prefix(r"\\?\").filter(|rest| has_drive(rest)).unwrap_or(path).replace('\\', "/");
    if has_drive(&path) {
        path[..1].make_ascii_uppercase();
    }
    path.into()
}

/// The ways in which commands, JSON and outputs write the start of a path inside a folder.
pub fn prefixes(folder: &str) -> Vec<String> {
    let prefix = format!("{}/", slashed(folder).trim_end_matches('/'));
    if !has_drive(&prefix) && !prefix.starts_with("//") {
        return vec![prefix];
    }
    let small = prefix[..1].to_lowercase() + &prefix[1..];
    let git_bash = has_drive(&small).then(|| format!("/{}", small.replacen(':', "", 1)));
    let with_each_separator = |path: String| ["\\\\", "\\", "/"].map(|separator| path.replace('/', separator));
    [prefix, small].into_iter().flat_map(with_each_separator).chain(git_bash).collect()
}

#[test]
fn every_spelling_of_a_folder_is_one() {
    for folder in [r"C:\work\shop", "c:/work/shop", r"\\?\C:\work\shop"] {
        assert_eq!(slashed(folder), "C:/work/shop");
        for prefix in [r"C:\work\shop\", r"c:\\work\\shop\\", "C:/work/shop/", "/c/work/shop/"] {
            assert!(prefixes(folder).iter().any(|own| own == prefix), "{folder}: {prefix}");
        }
    }
    assert_eq!(prefixes("/work/shop/"), ["/work/shop/"]);
}
