//! Projects that are parts of one repository, as earlier releases made them of work trees, subfolders and spellings.

use std::path::Path;

use anyhow::Result;
use pawl_client::Client;
use pawl_machine::project;
use pawl_protocol::console::answer::ProjectItem;
use pawl_protocol::console::query;

use super::naming::identify;

pub struct Split {
    pub part: ProjectItem,
    pub whole: ProjectItem,
}

pub fn find(client: &mut Client) -> Result<Vec<Split>> {
    let known = client.query(query::ProjectsList {})?.items;
    let mut splits = Vec::new();
    for part in &known {
        let folder = part.origin.strip_prefix("path:");
        // Excluding a folder keeps it apart on purpose.
        if folder.is_some() && part.excluded {
            continue;
        }
        // Where the folder is in a repository today, that decides.
        let place =
            folder.map(|folder| project::of_folder(Path::new(folder))).filter(|place| place.repository.is_some());
        let whole = match place {
            Some(place) => Some(identify(client, &place)?),
            None => part.part_of.clone(),
        };
        let whole = known.iter().find(|other| Some(&other.id) == whole.as_ref() && other.id != part.id);
        splits.extend(whole.map(|whole| Split { part: part.clone(), whole: whole.clone() }));
    }
    Ok(splits)
}
