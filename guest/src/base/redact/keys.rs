//! Secrets that need no label: vendors' keys, by their prefix or shape, and credentials in URLs.

use std::ops::Range;

use regex_automata::util::lazy::Lazy;

use super::values::{is_hex, is_random};
use super::{ahead, span, starts_word};
use crate::base::pattern::{URL_CREDENTIALS, WEBHOOK};
use crate::base::text::contains_any;

/// After these, far less than a whole key is enough, since it may have been cut short.
const DISTINCT: &str = "sk- sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ \
    glpat- gldt- glrt- glft- glcbt- glptt- glimt- glagent- gloas- glsoat- glffct- glwt- GR1348941 \
    xoxa- xoxb- xoxc- xoxd- xoxe- xoxe. xoxo- xoxp- xoxr- xoxs- xapp- xwfp- AKIA ASIA AIza ya29. GOCSPX- LTAI \
    npm_ hf_ gsk_ dop_v1_ doo_v1_ dor_v1_ xai- pypi-Ag SG. eyJ ops_eyJ shpat_ shpca_ shppa_ shpss_ lin_api_ lin_oauth_ \
    dckr_pat_ dckr_oat_ tskey- sq0atp- sq0csp- sb_secret_ sntrys_ sntryu_ pplx- nvapi- tvly- pcsk_ figd_ glc_ glsa_ \
    hvs. hvb. hvr. NRAK- NRII- NRAA- PMAK- ATATT ATCTT dp.pt. dp.st. dp.sa. dp.ct. rubygems_ pscale_tkn_ pscale_pw_ \
    pscale_oauth_ xkeysib- xsmtpsib- AGE-SECRET-KEY-1 HRKU- CFPAT- CCIPAT_ CCIPRJ_ bkua_ lsv2_ atlasv1. dt0c01. \
    amzn.mws. cmVmdGtu AVNS_ FLWSECK duffel_live_ duffel_test_ shippo_live_ shippo_test_ signkey- ABSK LS0tLS1CRUdJTi";

/// These also begin ordinary names, so a long and random rest must follow.
const AMBIGUOUS: &str = "A3T ABIA ACCA AGPA AIDA AIPA ANPA ANVA AROA AKID AKC AP ATBB EAA SK AC \
    1//0 sl. cio oy2 pat dapi key- pul- csk- sk_ sk. re_ r8_ fw_ ntn_ secret_ sbp_ nfp_ npg_ napi_ rnd_ phx_ fo1_ fm1 fm2_ \
    sqp_ squ_ sqa_ sgp_ vcp_ vci_ vca_ vcr_ vck_ cfk_ cfut_ cfat_ api_org_ api_live jina_ fc- esecret_ pnu_ tfp_ sm_ xau_ \
    tr_dev_ tr_prod_ EZAK EZTK";

/// Nothing shorter is a key, or enough of one to matter.
const SHORTEST_BYTES: usize = 9;
/// How much of a word decides whether it is a key.
const JUDGED_BYTES: usize = 96;

/// Each prefix with whether it is distinct, sorted.
static PREFIXES: Lazy<Vec<(&str, bool)>> = Lazy::new(|| {
    let with = |list: &'static str, is_distinct| list.split_whitespace().map(move |prefix| (prefix, is_distinct));
    crate::base::hash::set(with(DISTINCT, true).chain(with(AMBIGUOUS, false)))
});

fn is_key_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')
}

pub fn of_vendors(text: &str) -> Vec<Range<usize>> {
    let mut keys = in_webhooks(text);
    let mut at = 0;
    while at < text.len() {
        let bytes = &text.as_bytes()[at..];
        let is_long = || bytes.first_chunk::<SHORTEST_BYTES>().is_some_and(|start| start.iter().all(is_in_word));
        if bytes[0].is_ascii_alphanumeric()
            && starts_word(text, at)
            && is_long()
            && is_key(ahead(text, at, JUDGED_BYTES))
        {
            let length = key_length(&text[at..]);
            keys.push(at..at + length);
            at += length;
        } else {
            at += to_next_word(text, at);
        }
    }
    keys
}

/// How far it is to the next place where a word may start. In an escape such as `\n` or `%20`, that is the next byte.
fn to_next_word(text: &str, at: usize) -> usize {
    let (before, rest) = text.as_bytes().split_at(at);
    if matches!(before, [.., b'\\' | b'%'] | [.., b'%', _]) {
        return 1;
    }
    let word = rest.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
    word + rest[word..].iter().take_while(|byte| !byte.is_ascii_alphanumeric()).count()
}

fn is_in_word(byte: &u8) -> bool {
    is_key_byte(*byte) || matches!(byte, b'/' | b':' | b'+' | b'~')
}

/// Some keys are base64, or have a colon in them. A `/` or `:` that is followed by no random text ends one.
fn key_length(text: &str) -> usize {
    let mut length = span(text, is_key_byte);
    while text[length..].starts_with(['/', '+', ':', '~', '=']) {
        let joint = span(ahead(text, length, 3), |byte| b"/+:~=".contains(&byte));
        let next = ahead(text, length + joint, 24);
        let next = &next[..span(next, |byte| is_key_byte(byte) || b"/+=".contains(&byte))];
        let is_base64 = next.contains(|c: char| c.is_ascii_uppercase()) && !next.contains('.');
        if !(is_random(next) || is_base64 || text[length..].starts_with('=')) {
            break;
        }
        length += joint + span(&text[length + joint..], is_key_byte);
    }
    text[..length].trim_end_matches('.').len()
}

fn is_key(word: &str) -> bool {
    let prefixes = Lazy::get(&PREFIXES);
    let start = |text: &str| u16::from_be_bytes([text.as_bytes()[0], text.as_bytes()[1]]);
    let first = prefixes.partition_point(|(prefix, _)| start(prefix) < start(word));
    let mut alike = prefixes[first..].iter().take_while(|(prefix, _)| start(prefix) == start(word));
    let follows_prefix = |&(prefix, is_distinct): &(&str, bool)| {
        let Some(rest) = word.strip_prefix(prefix) else { return false };
        let body = &rest[..span(rest, |byte| is_key_byte(byte) || (is_distinct && byte == b'+'))];
        if is_distinct { may_be_cut_short(body) } else { is_whole(prefix, body) }
    };
    alike.any(follows_prefix) || has_shape_of_key(word)
}

fn runs(body: &str) -> impl Iterator<Item = &str> {
    body.split(|c: char| !c.is_ascii_alphanumeric())
}

fn may_be_cut_short(body: &str) -> bool {
    runs(body).any(|run| run.len() >= 12 || (run.len() >= 6 && run[1..].contains(|c: char| !c.is_ascii_lowercase())))
}

fn is_whole(prefix: &str, body: &str) -> bool {
    let run = runs(body).next().unwrap_or_default();
    let is_capital = |byte: u8| byte.is_ascii_uppercase() || byte.is_ascii_digit();
    match prefix {
        // Twilio, and one form of Artifactory's.
        "SK" | "AC" => run.len() == 32 && run.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit()),
        "AP" => is_hex(ahead(run, 0, 1)) && run.len() >= 20 && (is_random(run) || run.as_bytes()[0].is_ascii_digit()),
        // NuGet.
        "oy2" => run.len() == 43,
        // AWS.
        _ if prefix.starts_with('A') && prefix.len() + run.len() == 20 && run.bytes().all(is_capital) => true,
        _ => {
            let is_long_code = |run: &str| run.len() >= 28 && run.bytes().filter(u8::is_ascii_digit).count() >= 3;
            let least = if prefix.ends_with(['_', '-', '.']) { 12 } else { 28 };
            (body.len() >= least && is_random(body)) || runs(body).any(is_long_code)
        }
    }
}

/// The keys of Telegram, Discord, Mailchimp and Microsoft Entra, which have no prefix.
fn has_shape_of_key(word: &str) -> bool {
    let in_part = |byte: u8| is_key_byte(byte) && byte != b'.';
    let digits = span(word, |byte| byte.is_ascii_digit());
    if (8..=12).contains(&digits) && word[digits..].starts_with(':') {
        let rest = &word[digits + 1..];
        return span(rest, in_part) >= 33 && (rest.starts_with("AA") || is_random(&rest[..33]));
    }
    if word.as_bytes()[4..].starts_with(b"Q~") {
        return word.as_bytes()[3].is_ascii_digit();
    }
    if word.as_bytes().get(32..35) == Some(b"-us") {
        return span(word, |byte| byte.is_ascii_alphanumeric()) == 32;
    }
    let first = if word.starts_with(['M', 'N', 'O']) { span(word, in_part) } else { 0 };
    let is_dot = |at: usize| word.as_bytes().get(at) == Some(&b'.');
    (24..=28).contains(&first) && is_dot(first) && is_dot(first + 7) && span(&word[first + 8..], in_part) >= 27
}

/// The address itself is the secret.
fn in_webhooks(text: &str) -> Vec<Range<usize>> {
    let mut secrets: Vec<Range<usize>> = Vec::new();
    // Every webhook's host ends so, and these are found far quicker.
    if !contains_any(text, &[".com/", ".org/"]) {
        return secrets;
    }
    let mut end = 0;
    for start in WEBHOOK.ranges(text) {
        if start.start >= end {
            end = start.end + span(&text[start.end..], |byte| is_key_byte(byte) || b"/@:".contains(&byte));
            secrets.extend(may_be_cut_short(&text[start.end..end]).then_some(start.end..end));
        }
    }
    secrets
}

pub fn in_urls(text: &str) -> Vec<Range<usize>> {
    let credentials = |found: Range<usize>| {
        let range = found.start + "://".len()..found.end - "@".len();
        let (user, password) = text[range.clone()].split_once(':').unwrap_or((&text[range.clone()], ""));
        let is_port = password.split_once('/').is_some_and(|(port, _)| port.bytes().all(|byte| byte.is_ascii_digit()));
        // A lone user name is a secret only when it is long enough to be a token.
        let is_secret = if password.is_empty() { user.len() >= 16 } else { !super::values::is_placeholder(password) };
        (!is_port && is_secret).then_some(range)
    };
    URL_CREDENTIALS.ranges(text).filter_map(credentials).collect()
}
