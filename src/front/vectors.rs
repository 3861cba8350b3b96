//! Sees to it that articles get their vectors, and says when a search had to do without.

use std::fs::File;
use std::io;
use std::ops::ControlFlow;

use fs2::FileExt;

use super::background;
use super::environment::{self, project_here};
use super::failure::Failure;
use super::notice::{Front, Notice};
use super::render::count;
use crate::durable::{create_private_dirs, try_lock};
use crate::learn::Learner;
use crate::{ArchiveError, Found, MeaningUse, Places, Scope, Search};

/// Held by the one process that is making vectors.
const TURN: &str = "vectors.lock";
/// Held by a command whose user is waiting, which the background makes way for.
const WAITING: &str = "vectors-wanted.lock";
const LOWEST_PRIORITY: i32 = 19;

/// Has the missing vectors made, if there is a model and nobody is at it.
pub fn start_in_background(places: &Places) {
    if environment::encoder().is_some() && is_turn_free(places).unwrap_or(false) {
        background::start(&["reindex", "--background"]);
    }
}

fn is_turn_free(places: &Places) -> io::Result<bool> {
    create_private_dirs(places.index())?;
    is_free(places, TURN)
}

/// Whether no process holds a lock just now.
fn is_free(places: &Places, name: &str) -> io::Result<bool> {
    try_lock(&open_lock(places, name)?)
}

/// The work of [`start_in_background`]. The project of the working directory goes first. Nobody
/// hears of a failure here, so one project's does not stop the others; `reindex` reports it.
pub fn make_in_background(places: &Places) -> Result<(), Failure> {
    let turn = open_lock(places, TURN).map_err(ArchiveError::writing(places.index()))?;
    if !try_lock(&turn).map_err(ArchiveError::writing(places.index()))? {
        return Ok(());
    }
    // Indexing holds locks that searches wait for, so it is done before the priority drops.
    let indexed = |scope: Result<Scope, _>| scope.ok().filter(|scope| scope.census().is_ok());
    let own = project_here().ok().and_then(|here| indexed(Scope::readable(places, &here, None)));
    let mut others = Vec::new();
    for key in places.projects()? {
        others.extend(indexed(Scope::project(places, &key.into(), None)));
    }
    let learner = learner_here(places);
    let _ = learner.as_ref().map(Learner::follow);
    let _ = rustix::process::nice(LOWEST_PRIORITY);

    let is_wanted =
        || is_free(places, WAITING).unwrap_or(false) && environment::encoder().is_some();
    let go_on = |_, _| if is_wanted() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
    let make = |scopes: &[Scope]| {
        for scope in scopes.iter().take_while(|_| is_wanted()) {
            let _ = scope.clone().with_encoder(environment::encoder()).make_vectors(&go_on);
        }
    };
    make(own.as_slice());
    let _ = learner.map(|learner| learner.make_vectors(&go_on));
    make(&others);
    Ok(())
}

/// Makes the vectors of a scope's articles, and of what was learned of the checkout here.
pub fn make_now(
    places: &Places,
    scope: &Scope,
    report: &dyn Fn(usize, usize),
) -> Result<(), Failure> {
    if environment::encoder().is_none() {
        return Ok(());
    }
    let wait_for = |name| {
        create_private_dirs(places.index())?;
        let lock = open_lock(places, name)?;
        FileExt::lock_exclusive(&lock)?;
        Ok(lock)
    };
    let _waiting = wait_for(WAITING).map_err(ArchiveError::writing(places.index()))?;
    let _turn = wait_for(TURN).map_err(ArchiveError::writing(places.index()))?;
    let progress = |done, total| {
        report(done, total);
        ControlFlow::Continue(())
    };
    let mut is_cut_short = scope.make_vectors(&progress)?.is_break();
    if let Some(learner) = learner_here(places) {
        learner.follow()?;
        is_cut_short |= learner.make_vectors(&progress)?.is_break();
    }
    if is_cut_short {
        let cause = "the vectors were deleted while they were being made";
        return Err(Failure::usage(cause, "run dev-board reindex again"));
    }
    Ok(())
}

fn learner_here(places: &Places) -> Option<Learner> {
    let learner = Learner::new(places, &project_here().ok()?)?;
    Some(learner.with_encoder(environment::encoder()))
}

fn open_lock(places: &Places, name: &str) -> io::Result<File> {
    File::options().append(true).create(true).open(places.index().join(name))
}

/// Has the vectors that a search lacked made in the background, and says how it fell short. `noun`
/// names one of the texts that it looked through.
pub fn report_and_catch_up(places: &Places, usage: &MeaningUse, noun: &str) -> Option<Notice> {
    match usage {
        MeaningUse::Unused | MeaningUse::Complete => None,
        MeaningUse::Pending(lacking) => {
            let cause = match is_turn_free(places) {
                Ok(_) => {
                    "until the model has caught up in the background; dev-board reindex waits for that"
                }
                Err(_) => {
                    "since the index directory cannot be written; run dev-board reindex where it can"
                }
            };
            start_in_background(places);
            let texts = count(*lacking, noun);
            Some(Notice::note(format!("{texts} can be found only by words {cause}")))
        }
        MeaningUse::Failed(error) => Some(Notice::warning(format!(
            "only words were searched for, because the model does not work: {}; run dev-board model install",
            error.0
        ))),
    }
}

/// After the first miss of some prose without the model, says how to get it.
pub fn offer_model(
    places: &Places,
    search: &Search,
    found: &Found,
    front: Front,
) -> Option<Notice> {
    let is_miss = found.threads.is_empty() || found.is_weak;
    if !is_miss || search.question().is_none() || environment::encoder().is_some() {
        return None;
    }
    // A person does not see what an agent is told.
    let mark = if front == Front::Mcp { "model-offered-to-agents" } else { "model-offered" };
    create_private_dirs(places.index()).ok()?;
    File::create_new(places.index().join(mark)).ok()?;
    Some(Notice::hint(
        "to find articles that say it in other words, run dev-board model install (24 MB, and no \
         text leaves this machine)",
    ))
}
