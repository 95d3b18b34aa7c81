//! Finds the project of a place, so that one repository is one project wherever and however it is reached.

use pawl_protocol::Project as Place;
use pawl_protocol::settings::EXCLUDED;
use serde::{Deserialize, Serialize};

use super::place::{self, NAME, PATH, REMOTE};
use super::{GLOBAL, Project, remote};
use crate::base::error::Result;
use crate::base::{hash, text};
use crate::settings::{self, Layers};
use crate::store::tables::Table;
use crate::store::{Tx, Unknown};

const PLACES: &str = Table::Places.prefix();
const ROOTS: &str = Table::Roots.prefix();

/// A folder that was seen to belong to a repository.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct Seen {
    project: String,
    /// The last part of the path of the repository's main work tree, in lower case.
    name: String,
    #[serde(flatten)]
    unknown: Unknown,
}

fn seen_key(path: &str) -> String {
    format!("{PLACES}{}", hash::key(&[path]))
}

fn of_origin(tx: &mut Tx, kind: &str, rest: &str) -> Result<Option<Project>> {
    Project::load(tx, &hash::id(&[&format!("{kind}{rest}")]))
}

fn of_seen(tx: &mut Tx, path: &str) -> Result<Option<Project>> {
    let seen = tx.get_many::<Seen>(&[seen_key(path)])?.pop();
    Ok(seen.map(|seen| Project::load(tx, &seen.project)).transpose()?.flatten())
}

impl Project {
    /// The project of a place, which need not be in the store yet.
    pub fn resolve(tx: &mut Tx, place: &Place) -> Result<Self> {
        let (remote, root) = (place::spelled_remote(place), place::root(place));
        if place::name(place).is_some() || (remote.is_none() && root.is_none()) {
            return named(tx, place::name(place).unwrap_or("default"));
        }
        if place.repository.is_none()
            && let Some(excluded) = root.as_deref().map(|folder| excluded_around(tx, folder)).transpose()?.flatten()
        {
            return Ok(excluded);
        }
        if let Some(remote) = remote {
            return of_remote(tx, &remote, root.as_deref());
        }
        let root = root.unwrap_or_default();
        let found = match of_origin(tx, PATH, &root)? {
            Some(own) => Some(own),
            None if place.repository.is_some() => of_seen(tx, &root)?.filter(|seen| seen.remote().is_some()),
            None => owner_of_folder(tx, &root)?,
        };
        Ok(found.unwrap_or_else(|| Self::of_new_origin(&format!("{PATH}{root}"), tx.now)))
    }

    /// Stores the project of a place, with all by which other places will find it.
    pub fn enter(&mut self, tx: &mut Tx, place: &Place) -> Result<()> {
        let remote = place::spelled_remote(place).filter(|_| place::name(place).is_none());
        let origin = remote.as_deref().map(|remote| format!("{REMOTE}{}", remote::canonical(remote)));
        // An export leaves paths behind.
        if let Some(root) = place::root(place).filter(|root| self.origin.is_empty() && self.is_of_path(root)) {
            self.origin = format!("{PATH}{root}");
            self.save(tx);
        }
        // An excluded folder stands in for what lies below it, and is no repository.
        if origin.is_some() && self.path().is_some() && !place::root(place).is_some_and(|root| self.is_of_path(&root)) {
            return Ok(());
        }
        let has_first_remote = origin.is_some() && self.path().is_some();
        if has_first_remote {
            self.origin = origin.clone().unwrap_or_default();
        }
        if has_first_remote || !self.is_stored(tx)? {
            self.save(tx);
        }
        // Earlier releases look for the remote as it is spelled.
        for origin in origin.into_iter().chain(remote.map(|remote| format!("{REMOTE}{remote}"))) {
            let alias = Self { alias_of: Some(self.id.clone()), ..Self::of_new_origin(&origin, tx.now) };
            if !alias.is_stored(tx)? {
                alias.save(tx);
            }
        }
        self.note_root(tx, place)?;
        if let Some(root) = place::root(place).filter(|_| place.repository.is_some() || place.remote.is_some()) {
            let name = text::base_name(place.repository.as_ref().map_or("", |_| &root)).to_lowercase();
            let seen = Seen { project: self.id.clone(), name, ..Seen::default() };
            for path in hash::set(place::folder(place).into_iter().chain([root.clone()])) {
                tx.put_if_changed(seen_key(&path), &seen)?;
            }
        }
        Ok(())
    }

    fn note_root(&self, tx: &mut Tx, place: &Place) -> Result<()> {
        let Some(root) = place::main_work_tree(place) else { return Ok(()) };
        // A folder that git did not know may be gone, or lie below the root.
        if place.repository.is_some() || self.root(tx)?.is_none() {
            tx.put_if_changed(format!("{ROOTS}{}", self.id), &root)?;
        }
        Ok(())
    }

    /// Where it lay on this machine when it was last seen.
    pub fn root(&self, tx: &mut Tx) -> Result<Option<String>> {
        let seen = tx.get_many::<String>(&[format!("{ROOTS}{}", self.id)])?.pop();
        Ok(seen.or_else(|| self.path().map(str::to_owned)))
    }

    /// The project that a place's folder would be if nothing else were known of it.
    pub fn of_folder_alone(place: &Place) -> Option<Self> {
        let folder = place::folder(place).filter(|_| place::name(place).is_none())?;
        Some(Self::of_new_origin(&format!("{PATH}{folder}"), 0))
    }

    /// The folder that it is known by, if it has no remote and no given name.
    pub fn path(&self) -> Option<&str> {
        self.origin.strip_prefix(PATH)
    }

    fn is_of_path(&self, path: &str) -> bool {
        self.id == hash::id(&[&format!("{PATH}{path}")])
    }

    fn remote(&self) -> Option<String> {
        self.origin.strip_prefix(REMOTE).map(remote::canonical)
    }

    /// The project that this one would have joined under today's rules, had it not been there already.
    pub fn whole(&self, tx: &mut Tx, known: &[Self]) -> Result<Option<Self>> {
        let others = || known.iter().filter(|other| other.id != self.id);
        if let Some(path) = self.path() {
            let owner = match of_seen(tx, path)? {
                Some(seen) => Some(seen),
                None => owner_of_folder(tx, path)?,
            };
            return Ok(owner.filter(|owner| owner.id != self.id));
        }
        if let Some(remote) = self.remote() {
            let size = |project: &Self| (project.count("turns"), project.id.clone());
            let largest =
                others().filter(|other| other.remote().as_ref() == Some(&remote)).max_by_key(|other| size(other));
            return Ok(largest.filter(|largest| size(largest) > size(self)).cloned());
        }
        // `--project NAME` once made an empty project beside the one that was listed by that name.
        let namesakes: Vec<&Self> = others().filter(|other| other.name == self.name).collect();
        let is_stray = self.origin.starts_with(NAME) && self.count("turns") == 0 && namesakes.len() == 1;
        Ok(is_stray.then(|| namesakes[0].clone()))
    }
}

fn named(tx: &mut Tx, name: &str) -> Result<Project> {
    let is_id = name == GLOBAL || (name.len() == 12 && name.bytes().all(|byte| byte.is_ascii_hexdigit()));
    if is_id && let Some(project) = Project::load(tx, name)? {
        return Ok(project);
    }
    Ok(of_origin(tx, NAME, name)?.unwrap_or_else(|| Project::of_new_origin(&format!("{NAME}{name}"), tx.now)))
}

/// Without git nothing marks a project's root, so a folder inside an excluded one is taken for that.
fn excluded_around(tx: &mut Tx, folder: &str) -> Result<Option<Project>> {
    let layers = tx.get_many::<Layers>(&[settings::KEY.to_owned()])?.pop().unwrap_or_default();
    let is_excluded = |origin: &String| {
        layers.projects.get(&hash::id(&[origin])).and_then(|own| own.get(EXCLUDED.key)).is_some_and(|flag| flag == true)
    };
    let mut origins = [folder].into_iter().chain(place::ancestors(folder)).map(|path| format!("{PATH}{path}"));
    let Some(origin) = origins.rfind(is_excluded) else { return Ok(None) };
    Ok(Some(Project::load(tx, &hash::id(&[&origin]))?.unwrap_or_else(|| Project::of_new_origin(&origin, tx.now))))
}

fn of_remote(tx: &mut Tx, spelled: &str, root: Option<&str>) -> Result<Project> {
    let canonical = remote::canonical(spelled);
    for form in [spelled, &canonical] {
        if let Some(project) = of_origin(tx, REMOTE, form)? {
            return Ok(project);
        }
    }
    // An earlier release filed it under another spelling.
    if let Some(project) = Project::known(tx)?.into_iter().find(|known| known.remote().as_ref() == Some(&canonical)) {
        return Ok(project);
    }
    // A repository that has just got its first remote.
    let own = root.map(|root| of_origin(tx, PATH, root)).transpose()?.flatten();
    if let Some(project) = own.filter(|own| own.remote().is_none() && root.is_some_and(|root| own.is_of_path(root))) {
        return Ok(project);
    }
    let new = Project::of_new_origin(&format!("{REMOTE}{canonical}"), tx.now);
    Ok(Project { name: crate::base::redact::excerpt(spelled, 1000), ..new })
}

/// The project of a folder that is gone, or that git knows nothing of.
fn owner_of_folder(tx: &mut Tx, folder: &str) -> Result<Option<Project>> {
    if let seen @ Some(_) = of_seen(tx, folder)? {
        return Ok(seen);
    }
    for ancestor in place::ancestors(folder).filter(|ancestor| !place::is_container(ancestor)) {
        if let owner @ Some(_) = of_seen(tx, ancestor)?.or(of_origin(tx, PATH, ancestor)?) {
            return Ok(owner);
        }
    }
    repository_of_work_tree(tx, folder)
}

/// The one project whose repository has the name that a work tree's path shows.
fn repository_of_work_tree(tx: &mut Tx, folder: &str) -> Result<Option<Project>> {
    let names = place::names_of_repository(folder);
    if names.is_empty() {
        return Ok(None);
    }
    let mut ids: Vec<(String, String)> =
        tx.all::<Seen>(PLACES)?.into_iter().map(|seen| (seen.name, seen.project)).collect();
    for project in Project::known(tx)? {
        let main_tree = project.path().filter(|path| place::names_of_repository(path).is_empty()).map(str::to_owned);
        ids.extend(project.remote().or(main_tree).map(|own| (text::base_name(&own).to_lowercase(), project.id)));
    }
    let mut found: Vec<Project> = Vec::new();
    for (_, id) in ids.iter().filter(|(name, _)| names.contains(name)) {
        found.extend(Project::load(tx, id)?.filter(|project| found.iter().all(|known| known.id != project.id)));
    }
    Ok(found.pop().filter(|_| found.is_empty()))
}
