//! The URL of a remote, as what identifies a project.

/// Hosts that people reach under other names, such as `ssh.github.com` or an alias like `github.com-work`.
const FORGES: [&str; 3] = ["github.com", "gitlab.com", "bitbucket.org"];

/// `host/path`, alike for the HTTPS, SSH and scp forms. A relative path names nothing by itself.
pub fn as_spelled(url: &str) -> Option<String> {
    let (scheme, rest) = url.split_once("://").unwrap_or(("", url));
    let rest = rest.rsplit_once('@').map_or(rest, |(_, rest)| rest);
    let (host, path) =
        if scheme.is_empty() && !rest.starts_with('/') { rest.split_once(':')? } else { rest.split_once('/')? };
    let host = host.split(':').next()?.to_lowercase();
    let path = path.split(['?', '#']).next()?.trim_matches('/').trim_end_matches(".git");
    Some(format!("{host}/{path}"))
}

/// The one form of all that `as_spelled` gives for a repository.
pub fn canonical(spelled: &str) -> String {
    // A path on this machine has no host, and its case may matter.
    let Some((host, path)) = spelled.split_once('/').filter(|(host, _)| !host.is_empty()) else {
        return spelled.trim_end_matches('/').to_owned();
    };
    let path = path.to_lowercase().replace("%20", " ");
    let mut parts: Vec<&str> = path.trim_end_matches(".git").split('/').filter(|part| !part.is_empty()).collect();
    let mut host = ["www.", "ssh.", "altssh."].iter().find_map(|start| host.strip_prefix(start)).unwrap_or(host);
    host = FORGES.into_iter().find(|forge| is_alias(host, forge)).unwrap_or(host);
    if let Some(organisation) = host.strip_suffix(".visualstudio.com") {
        parts.splice(..0, (organisation != "vs-ssh").then_some(organisation));
        host = "dev.azure.com";
    }
    if host == "dev.azure.com" {
        parts.retain(|part| !["v3", "_git", "defaultcollection"].contains(part));
    }
    // Bitbucket's own servers put this before the path over HTTPS only.
    if let ["scm", _, _] = parts[..] {
        parts.remove(0);
    }
    format!("{host}/{}", parts.join("/"))
}

/// An alias has no domain of its own, so `github.example.com` is another server.
fn is_alias(host: &str, forge: &str) -> bool {
    let name = forge.split('.').next().unwrap_or_default();
    let rest = host.strip_prefix(forge).or_else(|| host.strip_prefix(name));
    rest.is_some_and(|rest| rest.starts_with(['-', '_']) && !rest.contains('.'))
}

#[test]
fn every_spelling_of_a_remote_is_one_project() {
    let form = |url: &str| canonical(&as_spelled(url).unwrap());
    for url in [
        "git@GitHub.com:Team/Shop.git",
        "https://me:p@ss@www.github.com/team/shop/",
        "ssh://git@ssh.github.com:443/team//shop.GIT",
        "git@github.com-work:team/shop",
        "github-home:team/shop.git/",
    ] {
        assert_eq!(form(url), "github.com/team/shop", "{url}");
    }
    for url in [
        "git@ssh.dev.azure.com:v3/team/Store/shop",
        "https://team@dev.azure.com/team/Store/_git/shop",
        "https://team.visualstudio.com/DefaultCollection/Store/_git/shop",
    ] {
        assert_eq!(form(url), "dev.azure.com/team/store/shop", "{url}");
    }
    assert_eq!(form("https://git.test/scm/team/shop.git"), form("ssh://git@git.test:7999/TEAM/shop.git"));
    assert_ne!(form("git@github.corp.test:team/shop"), form("git@github.com:team/shop"));
    assert_ne!(form("/srv/Shop.git"), form("/srv/shop.git"));
}
