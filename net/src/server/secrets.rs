//! Which attributes and parameters are hidden, under whatever definitions the world has.
//!
//! A load can give an attribute another id, and a patch another name. It stays hidden through both.

use std::collections::{BTreeMap, BTreeSet};

use maniple_core::archive::{Archive, Kind};
use maniple_core::formula::code::Reading;
use maniple_core::{AttributeId, Definitions, Fault, ParamId};

use crate::action::Rejection;
use crate::settings::Visibility;

#[derive(Debug, Default)]
pub(super) struct Secrets {
    /// What the host has said since the last [`follow`](Self::follow).
    pub news: Vec<(AttributeId, Visibility)>,
    /// All that it has said, by name in lower case.
    named: BTreeMap<String, Visibility>,
    /// By index.
    attributes: Vec<Visibility>,
    /// A grant keeps its parameters when the effect that set them is edited, so these only grow.
    param_names: BTreeSet<String>,
    params: BTreeSet<ParamId>,
}

impl Secrets {
    /// Takes in the news, and definitions that follow the `former`.
    pub fn follow(&mut self, former: Option<&Definitions>, current: &Definitions) {
        let name = |rules: &Definitions, id: AttributeId| rules.name(id).to_ascii_lowercase();
        if let Some(former) = former {
            for id in former.ids() {
                let [old, new] = [former, current].map(|rules| name(rules, id));
                let is_renamed = current.id::<AttributeId>(&old).is_err()
                    && former.id::<AttributeId>(&new).is_err();
                if is_renamed && let Some(&visibility) = self.named.get(&old) {
                    self.named.insert(new, visibility);
                }
            }
        }
        self.named
            .extend(self.news.drain(..).map(|(id, visibility)| (name(current, id), visibility)));
        let ids = (0..current.rules().attributes.len() as u32).map(AttributeId::from_bits);
        let visibility = |id| self.named.get(&name(current, id)).copied().unwrap_or_default();
        self.attributes = ids.map(visibility).collect();
        self.find_params(current);
    }

    /// Finds the parameters that can carry a hidden value: an event's, and those that an effect works
    /// out from a hidden attribute or from another such parameter.
    fn find_params(&mut self, definitions: &Definitions) {
        let has_secrets = self.attributes.iter().any(|&who| who != Visibility::Everyone);
        let names = Archive(definitions).loaded_names(Kind::Param);
        let is_secret = |name: &str| {
            let name = name.to_ascii_lowercase();
            has_secrets && name.starts_with("event.") || self.param_names.contains(&name)
        };
        let known = names.filter(|(_, name)| is_secret(name));
        let mut found = Vec::from_iter(known.map(|(place, _)| ParamId::from_bits(place)));

        let mut readers = BTreeMap::<ParamId, Vec<ParamId>>::new();
        for effect in definitions.rules().effects.rules() {
            let changed = effect.ability_changes.iter().flat_map(|change| &change.params);
            for (param, magnitude) in effect.params.iter().chain(changed) {
                for reading in magnitude.readings() {
                    match reading {
                        Reading::Attribute(_, id) if !self.attribute(id).allows(false) => {
                            found.push(*param)
                        }
                        Reading::Param(read) => readers.entry(read).or_default().push(*param),
                        _ => {}
                    }
                }
            }
        }
        self.params.clear();
        while let Some(param) = found.pop() {
            self.params.insert(param);
            self.param_names.insert(definitions.name(param).to_ascii_lowercase());
            found.extend(readers.remove(&param).unwrap_or_default());
        }
    }

    /// Who is sent `attribute`.
    #[inline]
    pub fn attribute(&self, attribute: AttributeId) -> Visibility {
        self.attributes.get(attribute.index()).copied().unwrap_or(Visibility::Server)
    }

    pub fn hides(&self, param: ParamId) -> bool {
        self.params.contains(&param)
    }

    /// What an owner is told of a fault. A cost is its own entity's, but what is missing may be another's.
    pub fn rejection(&self, fault: Fault) -> Rejection {
        let is_told = match fault {
            Fault::Insufficient { attribute, .. } => self.attribute(attribute).allows(true),
            Fault::MissingAttribute { attribute, .. } => self.attribute(attribute).allows(false),
            _ => true,
        };
        if is_told { Rejection::Fault(fault) } else { Rejection::Hidden }
    }
}
