//! Each change starts where the last one ended.

use std::collections::BTreeMap;

use super::{Line, Verdict};
use crate::trace::float_bits;

pub fn check(lines: &[Line], heard: &[&str]) -> Verdict {
    // A transaction publishes its attribute changes, then its tag changes. A listener that hears
    // one of them can publish a later change ahead of the rest.
    let attributes_overtaken = heard.contains(&"attribute_changed");
    let tags_overtaken = attributes_overtaken || heard.contains(&"tag_changed");
    for (event, field, overtaken) in [
        ("attribute_changed", "attribute", attributes_overtaken),
        ("tag_changed", "tag", tags_overtaken),
    ] {
        let mut chains: BTreeMap<_, Vec<Line>> = BTreeMap::new();
        for &line in lines.iter().filter(|line| line.event() == event) {
            line.require(old(line) != new(line), "the change changes nothing")?;
            chains.entry((line.entity(), line.text(field))).or_default().push(line);
        }
        let check_chain = if overtaken { check_in_any_order } else { check_in_order };
        chains.values().try_for_each(|chain| check_chain(chain))?;
    }
    Ok(())
}

fn old(line: Line) -> Option<u32> {
    float_bits(&line.fields["old"])
}

fn new(line: Line) -> Option<u32> {
    float_bits(&line.fields["new"])
}

fn check_in_order(chain: &[Line]) -> Verdict {
    chain.windows(2).try_for_each(|pair| {
        pair[1].require(old(pair[1]) == new(pair[0]), "`old` is not the last `new`")
    })
}

/// However the links are ordered, only the first starts from a value that no other left.
fn check_in_any_order(chain: &[Line]) -> Verdict {
    let mut unused: BTreeMap<_, usize> = BTreeMap::new();
    for &line in chain {
        *unused.entry(new(line)).or_default() += 1;
    }
    let mut started = false;
    for &line in chain {
        match unused.get_mut(&old(line)) {
            Some(count @ 1..) => *count -= 1,
            _ => line.require(
                !std::mem::replace(&mut started, true),
                "`old` is no other change's `new`",
            )?,
        }
    }
    Ok(())
}
