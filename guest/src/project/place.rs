//! What identifies a project, among the things that a host knows of it.

use pawl_protocol::Project as Place;

/// The same project, in a form that may be stored.
pub fn without_credentials(place: &Place) -> Place {
    let remote = place.remote.as_deref().map(str::trim).and_then(remote_origin);
    Place { remote: remote.map(|origin| origin.replacen("remote:", "git://", 1)), ..place.clone() }
}

/// What a project's id is derived from.
pub fn origin(place: &Place) -> String {
    let given =
        |field: &Option<String>| field.as_deref().map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned);
    let path = |path: String| {
        let path = path.replace('\\', "/");
        format!("path:{}", path.trim_end_matches('/').trim_end_matches("/.git"))
    };
    (given(&place.name).map(|name| format!("name:{name}")))
        .or_else(|| given(&place.remote).and_then(|url| remote_origin(&url)))
        .or_else(|| given(&place.repository).or_else(|| given(&place.folder)).map(path))
        .unwrap_or_else(|| "name:default".to_owned())
}

/// One spelling for the HTTPS, SSH and scp forms of a remote. A relative path names nothing by itplace.
fn remote_origin(url: &str) -> Option<String> {
    let (scheme, rest) = url.split_once("://").unwrap_or(("", url));
    let rest = rest.rsplit_once('@').map_or(rest, |(_, rest)| rest);
    let (host, path) =
        if scheme.is_empty() && !rest.starts_with('/') { rest.split_once(':')? } else { rest.split_once('/')? };
    let host = host.split(':').next()?.to_lowercase();
    let path = path.split(['?', '#']).next()?.trim_matches('/').trim_end_matches(".git");
    Some(format!("remote:{host}/{path}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_remote_is_one_project() {
        for url in [
            "git@Host.test:team/shop.git",
            "https://me:p@ss@host.test/team/shop/",
            "ssh://git@host.test:22/team/shop.git",
        ] {
            let place = Place { remote: Some(url.into()), folder: Some("/a".into()), ..Place::default() };
            assert_eq!(origin(&place), "remote:host.test/team/shop");
            assert_eq!(origin(&without_credentials(&place)), origin(&place));
        }
    }

    #[test]
    fn git_init_and_work_trees_keep_the_folders_identity() {
        let plain = Place { folder: Some("/srv/shop/".into()), ..Place::default() };
        let tree =
            Place { folder: Some("/srv/fix".into()), repository: Some("/srv/shop/.git".into()), ..Place::default() };
        let relative_remote = Place { remote: Some("../upstream".into()), ..tree.clone() };
        assert_eq!(origin(&plain), origin(&tree));
        assert_eq!(origin(&plain), origin(&relative_remote));
    }
}
