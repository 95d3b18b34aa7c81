//! Whether other users of this machine can get at pawl's files.

use pawl_client::jobs::backend;
use pawl_client::salvage::{ENDINGS, with_ending};
use pawl_harness::setup::findings::Findings;
use pawl_machine::home::Home;
use pawl_machine::platform::{is_shared, make_private};

pub fn examine(home: &Home, repair: bool, findings: &mut Findings) {
    let mut paths = vec![backend::file(home), home.error_log(), with_ending(&home.error_log(), ".1")];
    paths.extend(home.store_file().into_iter().flat_map(|store| ENDINGS.map(|ending| with_ending(store, ending))));
    paths.extend(super::store::set_aside(home));
    // The home itself is left as it is: the user may have named a folder that others need.
    if is_shared(&home.folder) {
        paths.extend([home.library(), home.backups(), home.pending()]);
    }
    paths.retain(|path| is_shared(path) && !(repair && make_private(path).is_ok()));
    if paths.is_empty() {
        return findings.ok("files", "private to you");
    }
    let names: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
    let mend = if repair { "have their owner run `chmod go= FILE`" } else { "run `pawl doctor --repair`" };
    findings.broken("files", &format!("other users have access to {}", names.join(", ")), mend);
}
