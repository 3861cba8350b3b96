//! Which tracked path a name meant, in an article that recorded none.

use super::history::History;
use super::names::Name;
use super::tracked::Tracked;
use super::whereabouts::Whereabouts;

/// A quick test that spares most names the rest.
pub(super) fn was_ever_tracked(name: &Name, tracked: &Tracked, history: &History) -> bool {
    tracked.files(name).next().is_some()
        || tracked.is_directory(&name.path)
        || history.named_like(&name.path).iter().any(|it| name.fits(&it.from))
        || was_directory(name, history)
}

/// `None` if it was never tracked, or could mean several files. Without `search`, git has failed.
pub(super) fn meaning(
    name: &Name,
    tracked: &Tracked,
    search: Option<&Whereabouts<'_>>,
) -> Option<String> {
    if tracked.is_directory(&name.path) {
        return Some(format!("{}/", name.path));
    }
    if tracked.entry(&name.path).is_some() {
        return Some(name.path.clone());
    }
    let Whereabouts { history, since, .. } = *search?;
    let mut departures: Vec<_> =
        history.named_like(&name.path).iter().filter(|it| name.fits(&it.from)).collect();
    // A file that lost the name before the article was meant only if no other had it then.
    if tracked.files(name).next().is_some() || departures.iter().any(|it| it.time >= since) {
        departures.retain(|it| it.time >= since);
    }
    if departures.iter().any(|it| it.from == name.path) {
        return Some(name.path.clone());
    }
    if was_directory(name, history) {
        return Some(format!("{}/", name.path));
    }

    // The paths that one file had in turn count once, as the first of them.
    let mut paths = departures.iter().map(|it| it.from.as_str()).chain(tracked.files(name));
    let first = paths.next()?;
    let trail = history.trail(first, since);
    let is_same_file =
        |path| path == first || trail.iter().any(|it| it.to.as_deref() == Some(path));
    paths.all(is_same_file).then(|| first.to_owned())
}

fn was_directory(name: &Name, history: &History) -> bool {
    name.may_be_directory() && history.within(&name.path).next().is_some()
}
