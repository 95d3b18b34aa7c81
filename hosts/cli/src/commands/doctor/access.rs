//! Whether a hook could do its work: write to the home and the store.

use anyhow::Result;
use pawl_client::{Patience, is_busy, open_store};
use pawl_harness::setup::findings::Findings;
use pawl_host::store::Access;
use pawl_machine::files::temporary_in;
use pawl_machine::home::Home;

fn try_writing(home: &Home) -> Result<()> {
    temporary_in(&home.folder)?;
    if home.store_file().is_some_and(|store| store.exists()) {
        let mut store = open_store(home, Patience::Hook)?;
        store.begin(Access::Write)?;
        store.rollback();
    }
    Ok(())
}

pub fn examine(home: &Home, findings: &mut Findings) {
    let is_store_reported = findings.0.iter().any(|finding| finding.check == "store" && finding.mend.is_some());
    if let Some(error) = try_writing(home).err().filter(|error| !is_busy(error) && !is_store_reported) {
        let detail =
            format!("{} or its store cannot be written to, so nothing is learned: {error:#}", home.folder.display());
        findings.broken("home", &detail, "make it writable; under an agent's sandbox, run `pawl doctor` outside it");
    }
}
