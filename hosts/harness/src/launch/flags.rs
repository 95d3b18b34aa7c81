//! Finds an agent's own flags among its arguments.

use std::ffi::OsString;
use std::ops::Range;

#[derive(Debug, PartialEq)]
pub struct Flag {
    pub value: String,
    /// The one or two arguments that it takes up.
    pub span: Range<usize>,
}

/// Every use of a flag, as `NAME VALUE` or `NAME=VALUE`, up to a `--`.
pub fn find(arguments: &[OsString], names: &[&str]) -> Vec<Flag> {
    let words: Vec<_> = arguments.iter().map(|word| word.to_string_lossy()).take_while(|word| word != "--").collect();
    let flag = |(index, word): (usize, &str)| match word.split_once('=') {
        Some((name, value)) => names.contains(&name).then(|| Flag { value: value.to_owned(), span: index..index + 1 }),
        None if names.contains(&word) => {
            Some(Flag { value: words.get(index + 1)?.to_string(), span: index..index + 2 })
        }
        None => None,
    };
    words.iter().map(|word| &**word).enumerate().filter_map(flag).collect()
}

pub fn is_given(arguments: &[OsString], name: &str) -> bool {
    arguments.iter().take_while(|word| *word != "--").any(|word| word == name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_forms_are_found_and_nothing_after_the_separator() {
        let arguments = ["exec", "-c", "a=1", "--config=b=2", "--", "-c", "c=3"].map(OsString::from);
        let expected = [Flag { value: "a=1".to_owned(), span: 1..3 }, Flag { value: "b=2".to_owned(), span: 3..4 }];
        assert_eq!(find(&arguments, &["-c", "--config"]), expected);
    }
}
