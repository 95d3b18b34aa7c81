//! What identifies a project, among the things that a host knows of it.

use pawl_protocol::Project as Place;

use super::remote;
use crate::base::paths;
use crate::base::text::{self, among};

pub const NAME: &str = "name:";
pub const REMOTE: &str = "remote:";
pub const PATH: &str = "path:";

/// Folders that hold many projects, so that work in one of them is no project for what lies below.
const CONTAINERS: &str = "tmp temp t var private home users root mnt media volumes opt srv usr data desktop documents \
    downloads projects project code src dev work repos repositories git github workspace workspaces developer sites";

fn given(field: &Option<String>) -> Option<&str> {
    field.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

/// The same project, in a form that may be stored.
pub fn without_credentials(place: &Place) -> Place {
    Place { remote: spelled_remote(place).map(|remote| format!("git://{remote}")), ..place.clone() }
}

pub fn name(place: &Place) -> Option<&str> {
    given(&place.name)
}

pub fn spelled_remote(place: &Place) -> Option<String> {
    given(&place.remote).and_then(remote::as_spelled)
}

fn tidy(path: &str) -> String {
    paths::slashed(path).trim_end_matches('/').trim_end_matches("/.git").to_owned()
}

pub fn folder(place: &Place) -> Option<String> {
    given(&place.folder).map(tidy)
}

/// The main work tree, or else the folder.
pub fn root(place: &Place) -> Option<String> {
    given(&place.repository).map(tidy).or_else(|| folder(place))
}

/// Like the root, but never a bare repository or a submodule's, which hold no files to work on.
pub fn main_work_tree(place: &Place) -> Option<String> {
    let is_in_tree = given(&place.repository).is_some_and(|repository| text::base_name(repository) == ".git");
    if is_in_tree { root(place) } else { folder(place) }
}

/// The folders above a path, nearest first.
pub fn ancestors(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.rmatch_indices('/').map(|(at, _)| &path[..at])
}

/// Whether a folder is a user's home, or a place where projects are put.
pub fn is_container(path: &str) -> bool {
    let lower = path.to_lowercase();
    let mut parts = lower.rsplit('/');
    let (name, parent) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    name.is_empty() || name.ends_with(':') || among(name, CONTAINERS) || among(parent, "home users volumes mnt")
}

/// The names that a work tree's repository may have, where tools put work trees: `worktrees/ID/shop`,
/// `worktrees/shop/BRANCH`, `shop-worktrees/BRANCH` or `shop/.worktrees/BRANCH`. Any other path gives none.
pub fn names_of_repository(path: &str) -> Vec<String> {
    let lower = path.to_lowercase();
    let parts: Vec<&str> = lower.split('/').collect();
    let holds_trees =
        |at: &usize| parts[*at].contains("worktree") || parts[..=*at].ends_with(&["conductor", "workspaces"]);
    let Some(at) = (0..parts.len().saturating_sub(1)).find(holds_trees) else { return Vec::new() };
    let own = parts[at].split("worktree").next().unwrap_or_default().trim_matches(['.', '-', '_']);
    let names = [own].into_iter().chain(parts[at + 1..].iter().copied().take(2));
    names.filter(|name| !name.is_empty()).map(str::to_owned).collect()
}

#[test]
fn git_init_and_work_trees_keep_the_folders_identity() {
    let plain = Place { folder: Some("/srv/shop/".into()), ..Place::default() };
    let tree = Place { folder: Some("/srv/fix".into()), repository: Some("/srv/shop/.git".into()), ..Place::default() };
    assert_eq!(root(&plain), root(&tree));
    assert_eq!(spelled_remote(&Place { remote: Some("../upstream".into()), ..tree }), None);
}

#[test]
fn a_stored_remote_has_no_credentials_and_the_same_identity() {
    let place = Place { remote: Some("https://me:p@ss@host.test/Team/shop.git".into()), ..Place::default() };
    assert_eq!(without_credentials(&place).remote.as_deref(), Some("git://host.test/Team/shop"));
    assert_eq!(spelled_remote(&without_credentials(&place)), spelled_remote(&place));
}
