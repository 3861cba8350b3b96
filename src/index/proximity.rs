//! `NEAR` and `ADJ`. tantivy's slop is neither: it counts a swap as two steps.

use tantivy::postings::{Postings, SegmentPostings};
use tantivy::schema::IndexRecordOption;
use tantivy::{DocSet, TERMINATED};

use super::Result;
use super::segment::Segment;
use super::zone::Zone;
use crate::text::{fold, words};

/// The documents in which these words stand within `distance` of each other, in whole words.
pub(super) fn close_together(
    segment: &Segment,
    zone: Zone,
    wanted: &[String],
    distance: u32,
    ordered: bool,
) -> Result<Vec<u32>> {
    let postings = |term: String| match segment.atoms.terms().get(term)? {
        Some(info) => segment
            .atoms
            .read_postings_from_terminfo(&info, IndexRecordOption::WithFreqsAndPositions),
        None => Ok(SegmentPostings::empty()),
    };
    let atoms_of = |word: &String| {
        words(word)
            .flat_map(|word| word.atoms())
            .map(|atom| postings(zone.term(&fold(atom))))
            .collect()
    };
    let mut operands: Vec<Vec<SegmentPostings>> =
        wanted.iter().map(atoms_of).collect::<std::io::Result<_>>()?;
    let mut joints = postings(zone.joint())?;
    // Xapian widens the window by one for each further word.
    let span = distance.saturating_add(wanted.len() as u32 - 2);

    let (mut found, mut doc) = (Vec::new(), 0);
    loop {
        let furthest =
            operands.iter_mut().flatten().map(|atom| seek(atom, doc)).max().unwrap_or(TERMINATED);
        if furthest == TERMINATED {
            return Ok(found);
        }
        if furthest > doc {
            doc = furthest;
            continue;
        }
        let joints = positions(&mut joints, doc);
        let in_words = |atom: u32| atom - joints.partition_point(|&joint| joint <= atom) as u32;
        let places: Vec<_> = operands.iter_mut().map(|atoms| starts(atoms, doc)).collect();
        if fit(&places, wanted, ordered, |first, last| in_words(last) - in_words(first) <= span) {
            found.push(doc);
        }
        doc += 1;
    }
}

fn seek(postings: &mut SegmentPostings, doc: u32) -> u32 {
    if postings.doc() < doc { postings.seek(doc) } else { postings.doc() }
}

fn positions(postings: &mut SegmentPostings, doc: u32) -> Vec<u32> {
    let mut positions = Vec::new();
    if seek(postings, doc) == doc {
        postings.positions(&mut positions);
    }
    positions
}

/// Where these atoms occur one after another.
fn starts(atoms: &mut [SegmentPostings], doc: u32) -> Vec<u32> {
    let mut each = atoms.iter_mut().map(|atom| positions(atom, doc));
    let mut starts = each.next().unwrap_or_default();
    for (offset, later) in (1..).zip(each) {
        starts.retain(|start| later.binary_search(&(start + offset)).is_ok());
    }
    starts
}

/// Whether each word has a place of its own, all close to the first.
fn fit(
    places: &[Vec<u32>],
    wanted: &[String],
    ordered: bool,
    are_close: impl Fn(u32, u32) -> bool,
) -> bool {
    let fit_from = |first: u32| {
        let mut taken: Vec<u32> = Vec::new();
        places.iter().zip(wanted).all(|(options, word)| {
            let after_repeat = wanted
                .iter()
                .zip(&taken)
                .filter(|(other, _)| *other == word)
                .map(|(_, place)| place + 1);
            let earliest =
                after_repeat.chain(taken.last().copied().filter(|_| ordered)).fold(first, u32::max);
            let place = options.get(options.partition_point(|&place| place < earliest));
            taken.extend(place);
            place.is_some_and(|&place| are_close(first, place))
        })
    };
    places.iter().flatten().any(|&first| fit_from(first))
}
