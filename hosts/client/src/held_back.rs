//! Keeps one fact outside the store: whether the user holds the guard back anywhere. A store that cannot be read
//! would otherwise mean the default settings, and so cuts in watch mode.

use std::fs;

use anyhow::Result;
use pawl_machine::home::Home;
use pawl_machine::platform;
use pawl_protocol::session::{Caller, ModelRequest, Plan};

use crate::Client;

pub fn is_noted(home: &Home) -> bool {
    home.held_back_mark().exists()
}

/// A home that cannot be written to must not cost a request, so a failure is only a mark that is out of date.
pub fn note(home: &Home, plan: &Plan) {
    let mark = home.held_back_mark();
    match (plan.is_held_back, mark.exists()) {
        (true, false) => _ = platform::create_private_folder(&home.folder).and_then(|()| fs::write(mark, "")),
        (false, true) => _ = fs::remove_file(mark),
        _ => {}
    }
}

/// For after a change of settings.
pub fn refresh(home: &Home, client: &mut Client) -> Result<()> {
    let anyone =
        ModelRequest { caller: Caller::default(), attempt: 0, effort: None, efforts: Vec::new(), roles: Vec::new() };
    note(home, &client.plan(&anyone)?);
    Ok(())
}
