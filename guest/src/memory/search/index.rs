//! The inverted index. A term's entry is an array of little-endian `u64`: how many experiences have the
//! term, then its heaviest postings, oldest first, each an experience's 48-bit id above a 16-bit weight.

use std::collections::BTreeMap;

use crate::base::error::Result;
use crate::project::Project;
use crate::store::Tx;
use crate::store::tables::Table;

/// Bounds the cost of learning and of selecting, whatever the size of the project.
const POSTINGS: usize = 256;

pub const TABLE: &str = Table::Index.prefix();

#[derive(Default)]
pub struct Postings(Vec<u64>);

pub fn number(id: &str) -> u64 {
    u64::from_str_radix(id, 16).unwrap_or_default()
}

pub fn id(number: u64) -> String {
    format!("{number:012x}")
}

/// Errors are filed beside words, under a mark that no word has.
pub fn error_term(key: &str) -> String {
    format!("!{key}")
}

impl Postings {
    pub fn read(bytes: Option<&[u8]>) -> Self {
        Self(bytes.map(bytemuck::pod_collect_to_vec).unwrap_or_default())
    }

    pub fn frequency(&self) -> u64 {
        self.0.first().copied().unwrap_or_default()
    }

    /// Experiences and their weights.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (u64, u16)> {
        self.0.iter().skip(1).map(|posting| (posting >> 16, *posting as u16))
    }

    fn change(&mut self, experience: u64, was_there: bool, weight: Option<u8>) {
        let frequency = (self.frequency() + u64::from(weight.is_some())).saturating_sub(u64::from(was_there));
        let mut postings: Vec<u64> =
            self.0.iter().skip(1).copied().filter(|posting| posting >> 16 != experience).collect();
        postings.extend(weight.map(|weight| experience << 16 | u64::from(weight)));
        if postings.len() > POSTINGS {
            let lightest = (0..postings.len()).min_by_key(|&at| postings[at] as u16);
            postings.remove(lightest.unwrap_or_default());
        }
        self.0 = [frequency].into_iter().chain(postings).collect();
    }
}

/// One batched read.
pub fn read(tx: &mut Tx, project: &Project, terms: &[&str]) -> Result<Vec<Postings>> {
    let keys: Vec<String> = terms.iter().map(|term| project.key(&format!("{TABLE}{term}"))).collect();
    Ok(tx.get_many_bytes(&keys)?.iter().map(|bytes| Postings::read(bytes.as_deref())).collect())
}

/// Moves an experience from one set of weighted terms to another.
pub fn update(
    tx: &mut Tx,
    project: &Project,
    experience: &str,
    old: &BTreeMap<String, u8>,
    new: &BTreeMap<String, u8>,
) -> Result<()> {
    let changed = old.keys().chain(new.keys()).filter(|term| old.get(*term) != new.get(*term));
    let terms = crate::base::hash::set(changed.map(String::as_str));
    for (term, mut postings) in terms.iter().zip(read(tx, project, &terms)?) {
        postings.change(number(experience), old.contains_key(*term), new.get(*term).copied());
        let key = project.key(&format!("{TABLE}{term}"));
        if postings.frequency() == 0 {
            tx.delete(key)
        } else {
            tx.put_bytes(key, bytemuck::cast_slice(&postings.0).to_vec())
        }
    }
    Ok(())
}
