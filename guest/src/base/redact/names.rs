//! What a name such as `DB_PASSWORD`, `apiKey` or `пароль` says of the value that it labels.

use std::ops::Range;

use super::{ahead, behind, span};
use crate::base::text::{self, among};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A person chose it, so it may be any word.
    Password,
    /// A key or a token.
    Secret,
    /// It is a secret about as often as not, as in `STRIPE_KEY` and `CACHE_KEY`.
    Doubtful,
    /// It seldom is, as in `key`.
    Hint,
    Authorization,
    Cookie,
}

const PASSWORDS: [&str; 9] =
    ["password", "passwd", "passphrase", "passcode", "pwd", "pswd", "passwort", "kennwort", "wachtwoord"];
const OTHER_PASSWORDS: &str = "psw senha contrasena passord haslo heslo salasana sifre parola parol adgangskode lozinka \
    geslo mdp sandi psk dbpass rootpass storepass keypass requirepass masterauth sshpass userpass adminpass";
const KINDS_OF_KEYS: &str = "api access secret private priv account signing encryption master auth license licence app \
    application service client db database shared subscription consumer admin deploy session hmac jwt aes ssh";
/// After a secret's name, these make it the name of something else, as in `PASSWORD_FILE`.
const ABOUT_SECRETS: &str = "file path dir url uri endpoint name names id ids length len size count type kind ttl expiry \
    expires expiration lifetime limit field label header prefix format policy mode env var ref version error usage budget \
    index stdin input required enabled regex pattern reset test tests";

const LONGEST_BYTES: usize = 48;

pub struct Name {
    pub range: Range<usize>,
    pub kind: Kind,
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}

/// The end of the name that holds a word.
pub fn end(text: &str, word: &Range<usize>) -> usize {
    match &text[word.clone()] {
        own if own.is_ascii() => word.end + span(&text[word.end..], is_name_byte),
        own if own.ends_with(text::is_cjk) => word.end,
        // An ending, as in `паролем`.
        _ => text.len() - text[word.end..].trim_start_matches(|c: char| c.is_alphabetic() && !c.is_ascii()).len(),
    }
}

/// The name that holds a word of `SECRET_WORD`.
pub fn around(text: &str, word: Range<usize>, end: usize) -> Option<Name> {
    let own = &text[word.clone()];
    if !own.is_ascii() {
        let is_doubtful = text::contains_any(own, &["люч", "clé", "キー", "トークン", "토큰", "окен", "令牌", "ssel"]);
        return Some(Name { range: word.start..end, kind: if is_doubtful { Kind::Doubtful } else { Kind::Password } });
    }
    let before = behind(text, word.start, LONGEST_BYTES);
    let mut start = word.start - before.bytes().rev().take_while(|&byte| is_name_byte(byte)).count();
    if behind(text, start, 1) == "\\" && start < word.start {
        start += 1;
    }
    let kind = match own.contains(' ') {
        true => Kind::Password,
        false if end - word.start > LONGEST_BYTES => return None,
        false => kind_of(&text[start..end], behind(text, start, 16), ahead(text, end, 2))?,
    };
    Some(Name { range: start..end, kind })
}

/// The words of `snake_case`, `kebab-case` and `camelCase`, in lower case and without digits.
fn words(name: &str) -> String {
    let mut words = String::with_capacity(name.len() + 8);
    let (bytes, mut last) = (name.as_bytes(), b' ');
    for (at, &byte) in bytes.iter().enumerate() {
        let begins_word = !last.is_ascii_uppercase() || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
        if byte.is_ascii_alphabetic() {
            if !words.is_empty() && (!last.is_ascii_alphabetic() || (byte.is_ascii_uppercase() && begins_word)) {
                words.push(' ');
            }
            words.push(byte.to_ascii_lowercase().into());
        }
        last = byte;
    }
    words
}

fn kind_of(name: &str, before: &str, after: &str) -> Option<Kind> {
    let words = words(name);
    let (head, last) = words.rsplit_once(' ').unwrap_or(("", &words));
    let is_capitals = !name.contains(|c: char| c.is_ascii_lowercase());
    let ends_in = |ending: &str| last.ends_with(ending);
    Some(match last {
        "token" | "secret" | "credential" | "credentials" | "mnemonic" => Kind::Secret,
        _ if name.eq_ignore_ascii_case("1password") => return None,
        _ if PASSWORDS.into_iter().any(ends_in) => Kind::Password,
        // A test runner prints `PASS: TestName`.
        "pass" | "pw" if head.is_empty() && !after.starts_with('=') && !name.starts_with('-') => {
            if is_capitals {
                Kind::Hint
            } else {
                Kind::Doubtful
            }
        }
        "pass" | "pw" if among(head, "first second one two single multi by should did will") => Kind::Hint,
        "pass" | "pw" => Kind::Password,
        "authorization" => Kind::Authorization,
        "cookie" => Kind::Cookie,
        "key" => {
            // In prose the kind is a word of its own.
            let earlier = if head.is_empty() { before.strip_suffix(' ').unwrap_or_default() } else { head };
            let earlier = earlier.rsplit(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
            match earlier.to_ascii_lowercase().as_str() {
                "public" | "pub" => return None,
                earlier if among(earlier, KINDS_OF_KEYS) => Kind::Secret,
                _ if is_capitals && !head.is_empty() => Kind::Doubtful,
                _ => Kind::Hint,
            }
        }
        _ if ends_in("token") || ends_in("secret") || words.ends_with("key base") => Kind::Secret,
        _ if last.strip_suffix("key").is_some_and(|kind| among(kind, KINDS_OF_KEYS)) => Kind::Secret,
        _ if among(last, OTHER_PASSWORDS) => Kind::Password,
        _ if among(last, "auth bearer sessionid jsessionid phpsessid clave chave jeton salt creds") => Kind::Doubtful,
        _ if among(last, "sig signature keys tokens secrets passwords") => Kind::Hint,
        _ if among(last, ABOUT_SECRETS) => return None,
        // As in `PASSWORD_PROD`.
        _ if head.split(' ').any(|word| among(word, "password passwd secret token")) || head.contains("api key") => {
            if is_capitals && after.starts_with('=') {
                Kind::Secret
            } else {
                Kind::Doubtful
            }
        }
        _ => return None,
    })
}
