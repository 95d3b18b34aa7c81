//! The index for searches. Unlike the one for recall, it leaves out no word and no document.
//!
//! Documents are numbered as they come. A term has an entry for each run of 1,024 numbers, which is an array of
//! little-endian `u16`: a document's place in the run above a 6-bit weight. So a write touches only small entries.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::words::STEM_MARK;
use crate::project::Project;
use crate::store::tables::Table;
use crate::store::{Tx, Unknown, last_part};

const TABLE: &str = Table::Words.prefix();
const WEIGHT_BITS: u32 = 6;
const RUN: u32 = 1 << (16 - WEIGHT_BITS);
pub const HEAVIEST: u16 = (1 << WEIGHT_BITS) - 1;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Head {
    pub documents: u32,
    /// The number of the next document.
    pub next: u32,
    /// Whether any document has had a stem of a language other than English.
    pub has_stems: bool,
    #[serde(flatten)]
    unknown: Unknown,
}

/// What a document is filed under, so that it can be taken out whatever has become of its text.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Filed {
    number: u32,
    /// A hash of its text.
    pub digest: String,
    /// With spaces between them.
    terms: String,
    #[serde(flatten)]
    unknown: Unknown,
}

/// No term begins with `!`.
fn head_key(project: &Project) -> String {
    project.key(&format!("{TABLE}!head"))
}

pub fn filed_prefix(project: &Project) -> String {
    project.key(&format!("{TABLE}!id/"))
}

fn number_key(project: &Project, number: u32) -> String {
    project.key(&format!("{TABLE}!number/{number}"))
}

pub fn head(tx: &mut Tx, project: &Project) -> Result<Head> {
    Ok(tx.get_many(&[head_key(project)])?.pop().unwrap_or_default())
}

pub fn filed(tx: &mut Tx, project: &Project, id: &str) -> Result<Option<Filed>> {
    Ok(tx.get_many(&[filed_prefix(project) + id])?.pop())
}

fn entries(bytes: &[u8]) -> impl Iterator<Item = u16> {
    bytes.as_chunks().0.iter().map(|pair| u16::from_le_bytes(*pair))
}

/// Files a document under `terms`, each with its weight, in place of `old`. With no terms it leaves the index.
pub fn file(
    tx: &mut Tx,
    project: &Project,
    id: &str,
    old: Option<Filed>,
    terms: &BTreeMap<String, u16>,
    digest: String,
) -> Result<()> {
    let mut head = head(tx, project)?;
    let number = old.as_ref().map_or(head.next, |old| old.number);
    let (run, place) = (number / RUN, (number % RUN) as u16);
    let dropped = old.iter().flat_map(|old| old.terms.split(' ')).filter(|term| !terms.contains_key(*term));
    let touched: Vec<&str> = terms.keys().map(String::as_str).chain(dropped).collect();
    let keys: Vec<String> = touched.iter().map(|term| project.key(&format!("{TABLE}{term}/{run}"))).collect();
    for ((term, before), key) in touched.iter().zip(tx.get_many_bytes(&keys)?).zip(keys) {
        let others = entries(before.as_deref().unwrap_or_default()).filter(|entry| entry >> WEIGHT_BITS != place);
        let own = terms.get(*term).map(|weight| place << WEIGHT_BITS | weight);
        let after: Vec<u8> = others.chain(own).flat_map(u16::to_le_bytes).collect();
        if after.is_empty() { tx.delete(key) } else { tx.put_bytes(key, after) }
    }

    head.documents = head.documents.saturating_sub(old.is_some().into());
    if terms.is_empty() {
        tx.delete(filed_prefix(project) + id);
        tx.delete(number_key(project, number));
    } else {
        (head.documents, head.next) = (head.documents + 1, head.next.max(number + 1));
        head.has_stems |= terms.keys().any(|term| term.starts_with(STEM_MARK));
        let terms = touched[..terms.len()].join(" ");
        tx.put(filed_prefix(project) + id, &Filed { number, digest, terms, unknown: Unknown::new() });
        tx.put(number_key(project, number), &id);
    }
    if head.documents == 0 {
        tx.delete(head_key(project));
    } else {
        tx.put(head_key(project), &head);
    }
    Ok(())
}

/// The numbers of the documents that have a term, each with its weight.
pub fn postings(tx: &mut Tx, project: &Project, term: &str) -> Result<Vec<(u32, u16)>> {
    let mut postings = Vec::new();
    for (key, bytes) in tx.scan_bytes(&project.key(&format!("{TABLE}{term}/")), None, usize::MAX)? {
        let first = last_part(&key).parse::<u32>().unwrap_or_default() * RUN;
        postings.extend(entries(&bytes).map(|entry| (first + u32::from(entry >> WEIGHT_BITS), entry & HEAVIEST)));
    }
    Ok(postings)
}

/// One answer for each number.
pub fn ids(tx: &mut Tx, project: &Project, numbers: impl Iterator<Item = u32>) -> Result<Vec<Option<String>>> {
    let keys: Vec<String> = numbers.map(|number| number_key(project, number)).collect();
    Ok(tx.get_many_bytes(&keys)?.iter().map(|bytes| crate::store::decode(bytes.as_deref()?)).collect())
}
