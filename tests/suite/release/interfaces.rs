//! The released WIT and the packages' exports, as far as their sources show them without Node or Python.
//! `tests/e2e/release.test.mjs` checks the built packages, with signatures and types.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::{assert_none, items, released, released_json, strings};
use crate::support::fixture;

fn source(path: &str) -> PathBuf {
    Path::new(&fixture("")).parent().unwrap().join(path)
}

/// The text of a file without the comments that begin with `mark`.
fn code(path: &Path, mark: &str) -> String {
    let text = fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    text.lines().map(|line| line.split(mark).next().unwrap_or_default()).collect::<Vec<_>>().join("\n")
}

fn identifiers(code: &str) -> BTreeSet<String> {
    code.split(|c: char| !c.is_alphanumeric() && c != '_').map(str::to_owned).collect()
}

/// The names in a TypeScript module, and in those that it exports whole.
fn typescript_names(path: &Path) -> BTreeSet<String> {
    let code = code(path, "//");
    let mut names = identifiers(&code);
    for line in code.lines().filter(|line| line.starts_with("export * ") || line.starts_with("export type * ")) {
        let module = line.split('"').nth(1).unwrap();
        names.extend(typescript_names(&path.with_file_name(module).with_extension("ts")));
    }
    names
}

#[test]
fn the_npm_package_names_every_released_export() {
    let released = released_json("node-exports.json");
    let today = typescript_names(&source("hosts/node/src/index.ts"));
    let mut names = strings(&released["."]["types"]);
    names.extend(released["."]["values"].as_object().unwrap().keys().map(String::as_str));
    names.retain(|name| !today.contains(*name));
    assert!(names.is_empty(), "no longer exported: {names:?}");
}

#[test]
fn the_wheel_names_every_released_export() {
    let released = released_json("python-exports.json");
    let code = code(&source("hosts/python/src/pawl/__init__.py"), "#");
    let today = identifiers(code.split_once("__all__").unwrap().1);
    assert!(!items(&released["all"]).is_empty());
    let mut names = strings(&released["all"]);
    names.retain(|name| !today.contains(*name));
    assert!(names.is_empty(), "no longer exported: {names:?}");
}

/// Each declaration in a folder of WIT, without white space, after the name of what holds it. A record, enum or
/// variant is one declaration, since a field that is added or moved breaks the hosts that were built without it.
fn wit_declarations(folder: &Path) -> BTreeSet<String> {
    let mut declarations = BTreeSet::new();
    for file in fs::read_dir(folder).unwrap() {
        let path = file.unwrap().path();
        if path.extension().is_none_or(|extension| extension != "wit") {
            continue;
        }
        let mut scopes: Vec<String> = Vec::new();
        let mut pending = String::new();
        for character in code(&path, "//").chars().filter(|character| !character.is_whitespace()) {
            let opens_scope = ["interface", "world", "resource"].iter().any(|keyword| pending.starts_with(keyword));
            match character {
                '{' if opens_scope => scopes.push(std::mem::take(&mut pending)),
                '}' if pending.is_empty() => drop(scopes.pop()),
                ';' | '}' => {
                    // A `use` declares nothing, and the package's version may rise.
                    let declaration = pending.trim_end_matches(',').split('@').next().unwrap_or_default();
                    if !declaration.is_empty() && !declaration.starts_with("use") {
                        declarations.insert(format!("{}: {declaration}", scopes.join("/")));
                    }
                    pending.clear();
                }
                _ => pending.push(character),
            }
        }
    }
    declarations
}

#[test]
fn the_wit_holds_every_released_declaration() {
    let released = wit_declarations(Path::new(&released("wit")));
    assert!(released.contains("interfaceguard: enumchannel{reasoning,text,tool"), "{released:?}");
    let today = wit_declarations(&source("wit"));
    assert_none(&released.difference(&today).map(|lost| format!("lost: {lost}")).collect::<Vec<_>>());
}
