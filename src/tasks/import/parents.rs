//! Turns relations into parents. As with dependencies, a fresh ticket must have a part in each.

use std::collections::BTreeMap;

use super::dependencies::components;
use super::lookup::Link;
use super::roll::{Node, Roll};
use super::{Relation, Remarks};

/// The new parent of each ticket. `added` are the dependencies that this import brings.
pub(super) fn of(
    roll: &Roll<'_>,
    links: &[Link],
    added: &BTreeMap<Node, Vec<Node>>,
    remarks: &mut Remarks,
) -> BTreeMap<Node, Node> {
    let old_parent = |node: Node| {
        let parent = if roll.is_fresh(node) { None } else { roll.tickets.summary(node).parent };
        roll.tickets.place(&parent?.parse().ok()?)
    };
    let mut parents = BTreeMap::new();
    for link in links {
        let (child, parent) = match (&link.relation, link.to) {
            (Relation::ChildOf(_) | Relation::PartOf(_), Some(to)) => (link.from, to),
            (Relation::HasPart(_), Some(to)) => (to, link.from),
            _ => continue,
        };
        if (roll.is_fresh(child) || roll.is_fresh(parent)) && old_parent(child).is_none() {
            parents.entry(child).or_insert(parent);
        }
    }
    if parents.is_empty() {
        return parents;
    }

    // An epic waits for its children, so none of them may wait for it.
    let mut edges: Vec<_> = parents.iter().map(|(&child, &parent)| (parent, child)).collect();
    edges.extend((0..roll.first_fresh()).filter_map(|child| Some((old_parent(child)?, child))));
    edges.extend(added.iter().flat_map(|(&from, all)| all.iter().map(move |&to| (from, to))));
    let component = components(roll, edges);
    parents.retain(|&child, &mut parent| {
        let is_cycle = component[child] == component[parent];
        if is_cycle {
            let (id, parent_id) = (roll.id(child), roll.id(parent));
            let remark = format!("the parent {parent_id} of {id} closes a cycle, and was dropped");
            remarks.push((roll.place_of_either(child, parent), remark));
        }
        !is_cycle
    });
    parents
}
