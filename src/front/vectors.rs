//! Sees to it that articles get their vectors, and says when a search had to do without.

use std::fs::File;
use std::io;
use std::ops::ControlFlow;

use fs2::FileExt;

use super::background;
use super::environment::{self, equip, project_here};
use super::failure::Failure;
use super::notice::{Front, Notice};
use crate::durable::{create_private_dirs, try_lock};
use crate::learn::Learner;
use crate::{ArchiveError, Found, MeaningUse, Places, Scope, Search, VectorProgress};

/// Held by the one process that is making vectors.
const TURN: &str = "vectors.lock";
/// Held by a command whose user is waiting, which the background makes way for.
const WAITING: &str = "vectors-wanted.lock";
const LOWEST_PRIORITY: i32 = 19;

/// Has the missing vectors made, if there is a model and nobody is at it.
pub fn start_in_background(places: &Places) {
    let is_free = || {
        create_private_dirs(places.index())?;
        try_lock(&open_lock(places, TURN)?)
    };
    if environment::encoder().is_some() && is_free().unwrap_or(false) {
        background::start(&["reindex", "--background"]);
    }
}

/// The work of [`start_in_background`]. The project of the working directory goes first.
pub fn make_in_background(places: &Places) -> Result<(), Failure> {
    let _ = rustix::process::nice(LOWEST_PRIORITY);
    let lock_failed = ArchiveError::writing(places.index());
    let turn = open_lock(places, TURN).and_then(|turn| Ok(try_lock(&turn)?.then_some(turn)));
    let Some(_turn) = turn.map_err(lock_failed)? else { return Ok(()) };
    let go_on = |_, _| match open_lock(places, WAITING).and_then(|waiting| try_lock(&waiting)) {
        Ok(true) if environment::encoder().is_some() => ControlFlow::Continue(()),
        _ => ControlFlow::Break(()),
    };
    if let Ok(project) = project_here()
        && make(places, &equip(Scope::readable(places, &project, None)?), &go_on)?.is_break()
    {
        return Ok(());
    }
    let _ = equip(Scope::archive(places, None)?).make_vectors(&go_on)?;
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
    create_private_dirs(places.index()).map_err(ArchiveError::writing(places.index()))?;
    let take = |name| {
        let lock =
            open_lock(places, name).and_then(|lock| FileExt::lock_exclusive(&lock).map(|()| lock));
        lock.map_err(ArchiveError::writing(&places.index().join(name)))
    };
    let _waiting = take(WAITING)?;
    let _turn = take(TURN)?;
    let progress = |done, total| {
        report(done, total);
        ControlFlow::Continue(())
    };
    match make(places, scope, &progress)? {
        ControlFlow::Continue(()) => Ok(()),
        ControlFlow::Break(()) => Err(Failure::usage(
            "the vectors were deleted while they were being made",
            "run dev-board reindex again",
        )),
    }
}

fn make(
    places: &Places,
    scope: &Scope,
    progress: VectorProgress<'_>,
) -> Result<ControlFlow<()>, Failure> {
    if scope.make_vectors(progress)?.is_break() {
        return Ok(ControlFlow::Break(()));
    }
    match project_here().ok().and_then(|project| Learner::new(places, &project)) {
        Some(learner) => Ok(learner.with_encoder(environment::encoder()).make_vectors(progress)?),
        None => Ok(ControlFlow::Continue(())),
    }
}

fn open_lock(places: &Places, name: &str) -> io::Result<File> {
    File::options().append(true).create(true).open(places.index().join(name))
}

/// What to say of a search that did not go wholly by meaning. `nouns` name one and several of
/// what it looked through.
/// Any vectors that it lacked are then made in the background.
pub fn follow_up(places: &Places, usage: &MeaningUse, nouns: [&str; 2]) -> Option<Notice> {
    match usage {
        MeaningUse::Unused | MeaningUse::Complete => None,
        MeaningUse::Pending(missing) => {
            start_in_background(places);
            Some(Notice::note(format!(
                "{missing} {} can be found only by words until the model has caught up in the \
                 background; dev-board reindex waits for that",
                nouns[usize::from(*missing > 1)]
            )))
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
