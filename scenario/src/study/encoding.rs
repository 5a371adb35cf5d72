//! How the sums of a study are serialized.

use std::collections::BTreeMap;

use maniple_core::Fault;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub(super) const OUTLIER_KINDS: [&str; 6] =
    ["shortest", "longest", "best_win", "closest_win", "draw", "time_out"];

/// Writes a map as a list of pairs, since JSON has only text for keys.
pub(super) fn write_pairs<S: Serializer>(
    map: &BTreeMap<impl Serialize, impl Serialize>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(map)
}

pub(super) fn read_pairs<'de, D: Deserializer<'de>, K, V>(
    deserializer: D,
) -> Result<BTreeMap<K, V>, D::Error>
where
    K: Deserialize<'de> + Ord,
    V: Deserialize<'de>,
{
    Ok(Vec::deserialize(deserializer)?.into_iter().collect())
}

/// The name of a fault or of a kind of outlier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(super) struct Word(pub &'static str);

impl<'de> Deserialize<'de> for Word {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let mut known = Fault::CODES.iter().map(|&(_, name)| name).chain(OUTLIER_KINDS);
        let word = known.find(|&word| word == text).map(Self);
        word.ok_or_else(|| D::Error::custom(format_args!("`{text}` is no fault or outlier")))
    }
}
