//! `pawl skills`: each mechanical step of a review.

mod change;
mod inspect;
mod review;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use pawl_client::jobs::backend::Backend;
use pawl_client::library::Library;
use pawl_client::{Client, input};
use pawl_machine::home::Home;
use pawl_machine::project;
use pawl_protocol::console::{Operation, command};
use pawl_protocol::library::SkillState;

use self::change::Changer;
use super::Format;
use super::typed::Typed;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// Show what would change, and change nothing
    #[arg(long, global = true)]
    dry_run: bool,
    /// Do not ask
    #[arg(long, short, global = true)]
    yes: bool,
    #[command(flatten)]
    typed: Typed,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List candidates, enabled skills and archived ones
    List,
    /// Show a skill with its evidence and warnings
    Show {
        name: String,
        /// The draft, where an enabled skill has the same name
        #[arg(long)]
        draft: bool,
    },
    /// Check one skill, or all, against the standard. Exits 1 on a problem
    Check { name: Option<String> },
    /// Compare a skill with another, by default the most similar enabled one
    Diff { name: String, against: Option<String> },
    /// Sort the enabled skills into problem, idle and good
    Health,
    /// List the changes, newest first
    Log,
    /// List work that no model has drafted, with the instructions for drafting it
    Pending,
    /// Go through the candidates and the unhealthy skills at a terminal
    Review,
    /// Enable a candidate, in the project that it came from
    Enable {
        name: String,
        /// In every project. This also works on a skill that is enabled already
        #[arg(long)]
        global: bool,
    },
    /// Have a skill drafted from this project's last session, however little was done in it
    Collect {
        /// From this one turn instead, as the report or a search names it
        id: Option<String>,
    },
    /// Fold a candidate into an enabled skill
    Merge {
        name: String,
        /// The enabled skill
        #[arg(long, value_name = "SKILL", required_unless_present = "target")]
        into: Option<String>,
        #[arg(hide = true, conflicts_with = "into")]
        target: Option<String>,
        /// The merged SKILL.md. The default adds the candidate's new paragraphs to the skill
        #[arg(long)]
        file: Option<PathBuf>,
        /// Put the candidate's text in place of the skill's
        #[arg(long, conflicts_with = "file")]
        replace: bool,
    },
    /// Reject a candidate
    Reject {
        name: String,
        /// Why, for the log
        #[arg(long)]
        reason: Option<String>,
    },
    /// Take an enabled skill out of the harnesses, keeping its files and counts
    Archive { name: String },
    /// Enable an archived skill again
    Restore { name: String },
    /// Replace a skill's text with a file's, or with standard input for -
    Edit {
        name: String,
        file: PathBuf,
        /// The draft, where an enabled skill has the same name
        #[arg(long)]
        draft: bool,
    },
    /// Add a candidate from a file, or from standard input for -
    Draft {
        file: PathBuf,
        /// The item of `pending` that it answers
        #[arg(long, value_name = "ID")]
        window: Option<String>,
    },
    /// Add a line to USER.md or, with a title, a lesson to LESSONS.md
    Note {
        text: String,
        /// The lesson's title
        #[arg(long)]
        title: Option<String>,
    },
    /// Summarise today's work, and save that
    Summary {
        /// Save this text instead
        #[arg(long)]
        file: Option<PathBuf>,
    },
    /// Take back your last change, or the one with this id
    Undo { id: Option<String> },
    /// End a review: report it, and commit the library if it is a git repository of its own
    Finish,
}

fn read(file: &std::path::Path) -> Result<String> {
    input::read_all(file, 1 << 20)
}

fn collect(home: &Home, id: Option<String>, dry_run: bool, format: Format) -> Result<()> {
    let request = command::SkillsCollect { id, harness: None, session: None }.about(project::from_argument(None)?);
    if dry_run {
        let draft = Client::reader(home)?.preview(request)?;
        return format.print(&draft, || format!("Dry run. A model would be sent:\n{}", draft.prompt));
    }
    let draft = Client::open(home)?.command(request)?;
    let has_model = Backend::load(home)?.is_some_and(|backend| backend.has_model());
    let next =
        if has_model { "`pawl jobs run` drafts it now" } else { "Say \"evolve\" to your agent, and it drafts it" };
    format.print(&draft, || format!("The work waits to be drafted. {next}."))
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (home, format) = (Home::locate()?, args.format);
    let changer = Changer { home: &home, dry_run: args.dry_run, yes: args.yes, as_typed: args.typed.as_typed, format };
    for path in Library::new(&home).unreadable() {
        output::warn(&format!("{} is not UTF-8 text, so pawl leaves it alone; save it as UTF-8", path.display()));
    }
    let state = |is_draft: bool| is_draft.then_some(SkillState::Candidate);
    // A candidate and a summary reach no agent, so adding them needs no consent.
    let unasked = Changer { yes: true, ..changer };
    match args.action.unwrap_or(Action::List) {
        Action::Check { name } => return inspect::check(&home, name, format),
        Action::List => inspect::list(&home, format),
        Action::Show { name, draft } => inspect::show(&home, &name, state(draft), format),
        Action::Diff { name, against } => inspect::diff(&home, &name, against, format),
        Action::Health => inspect::health(&home, format),
        Action::Log => inspect::log(&home, format),
        Action::Pending => inspect::pending(&home, format),
        Action::Review => review::run(changer),
        Action::Enable { name, global } => changer.change(command::SkillsEnable { name, global }),
        Action::Collect { id } => collect(&home, id, args.dry_run, format),
        Action::Merge { name, into, target, file, replace } => changer.change(command::SkillsMerge {
            name,
            into: into.or(target).unwrap_or_default(),
            text: file.as_deref().map(read).transpose()?,
            replace,
            version: None,
        }),
        Action::Reject { name, reason } => changer.change(command::SkillsReject { name, reason }),
        Action::Archive { name } => changer.change(command::SkillsArchive { name }),
        Action::Restore { name } => changer.change(command::SkillsRestore { name }),
        Action::Edit { name, file, draft } => {
            changer.change(command::SkillsEdit { name, state: state(draft), text: read(&file)?, version: None })
        }
        Action::Draft { file, window } => unasked.change(command::SkillsDraft { window, text: read(&file)? }),
        Action::Note { text, title } => changer.change(command::SkillsNote { title, text }),
        Action::Summary { file } => unasked.summarise(file.as_deref().map(read).transpose()?),
        Action::Undo { id } => changer.change(command::SkillsUndo { id }),
        Action::Finish => changer.finish(),
    }
    .map(|()| ExitCode::SUCCESS)
}
