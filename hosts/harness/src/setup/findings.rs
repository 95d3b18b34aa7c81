//! What one check found.

use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    /// Worth knowing, though pawl works.
    Warning,
    Broken,
}

#[derive(Debug, Serialize)]
pub struct Finding {
    /// A stable name, such as `store` or `codex.trust`.
    pub check: String,
    pub status: Status,
    pub detail: String,
    pub mend: Option<String>,
}

#[derive(Default)]
pub struct Findings(pub Vec<Finding>);

impl Findings {
    fn add(&mut self, check: &str, status: Status, detail: &str, mend: Option<&str>) {
        self.0.push(Finding { check: check.into(), status, detail: detail.into(), mend: mend.map(Into::into) });
    }

    pub fn ok(&mut self, check: &str, detail: &str) {
        self.add(check, Status::Ok, detail, None);
    }

    pub fn warning(&mut self, check: &str, detail: &str, mend: &str) {
        self.add(check, Status::Warning, detail, Some(mend));
    }

    pub fn broken(&mut self, check: &str, detail: &str, mend: &str) {
        self.add(check, Status::Broken, detail, Some(mend));
    }

    /// For what `pawl install` mends in a harness.
    pub fn needs_install(&mut self, harness: &str, status: Status, detail: &str) {
        self.add(harness, status, detail, Some(&format!("run `pawl install {harness}`")));
    }

    pub fn count(&self, status: Status) -> usize {
        self.0.iter().filter(|finding| finding.status == status).count()
    }
}
