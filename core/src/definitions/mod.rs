//! Checked definitions, and how they are added one by one or as a set.

mod compile;
mod misuse;
mod order;

use std::sync::{Arc, OnceLock};

use crate::definition_error::{At, Checked};
use crate::kind::Kind;
use crate::names::{Names, VACANCY};
use crate::registry::Shelf;
use crate::rules::{self, Likelihood, LinkedMagnitude, Rules};
use crate::{
    AbilityDefinition, AbilityId, AttributeDefinition, AttributeId, CooldownGroupId,
    DamageDefinition, DamageId, DefinitionError, EffectDefinition, EffectId, Limits, Magnitude,
    ParamId, ProjectileDefinition, ProjectileId, TableDefinition, TagId, TemplateDefinition,
    TemplateId,
};

/// A game's checked definitions: attributes, tags, damage, projectiles, effects, abilities and templates.
///
/// A definition can name only what is already defined; [`DefinitionSet`](crate::DefinitionSet) finds
/// that order for you. Names match whatever their ASCII case. Ids belong to these definitions, their
/// clones and the worlds made from them.
#[derive(Clone, Debug)]
pub struct Definitions {
    rules: Rules,
    /// It is worked out when it is first needed after a change.
    pub(crate) fingerprint: OnceLock<u64>,
}

impl Default for Definitions {
    fn default() -> Self {
        Self::new()
    }
}

impl Definitions {
    /// No definitions, and the default limits.
    pub fn new() -> Self {
        Self { rules: Rules::new(Limits::default()), fingerprint: OnceLock::new() }
    }

    /// No definitions, and these limits.
    ///
    /// # Errors
    /// A limit that must be above 0 is not, or `entities` is past its own limit.
    pub fn with_limits(limits: Limits) -> Result<Self, DefinitionError> {
        limits.check().at("limits")?;
        Ok(Self { rules: Rules::new(limits), fingerprint: OnceLock::new() })
    }

    /// The bounds on work and size.
    #[inline]
    pub fn limits(&self) -> &Limits {
        &self.rules.limits
    }

    /// Declares a dotted tag and its parents, or returns the id that it already has.
    ///
    /// # Errors
    /// A part of the name is blank, or a limit on names is passed.
    pub fn declare_tag(&mut self, name: &str) -> Result<TagId, DefinitionError> {
        self.rules_mut().declare_tag(name)
    }

    /// Declares a request parameter, or returns the id that it already has. Definitions declare
    /// the ones that they read.
    ///
    /// # Errors
    /// The name is blank, or a limit on names is passed.
    pub fn declare_param(&mut self, name: &str) -> Result<ParamId, DefinitionError> {
        self.rules_mut().params.intern(name).map(ParamId::from_bits)
    }

    /// Checks `definition` and adds it under `name`, which must be new or unloaded.
    ///
    /// # Errors
    /// The name is taken, or the definition has a bad value or an unknown name.
    pub fn define<D: Definition>(
        &mut self,
        name: &str,
        definition: D,
    ) -> Result<D::Id, DefinitionError> {
        D::check_free(&self.rules, name).at(name).at(D::TABLE)?;
        definition.check_circles(&self.rules, name).at(name).at(D::TABLE)?;
        self.add(name, definition)
    }

    /// Checks `table` and adds it under `name`, which must be new. Tables cannot be replaced.
    ///
    /// # Errors
    /// The name is taken or cannot stand in a formula, or the table is impossible.
    pub fn define_table(
        &mut self,
        name: &str,
        table: TableDefinition,
    ) -> Result<(), DefinitionError> {
        self.rules_mut().add_table(name, table).at(name).at("tables")
    }

    /// Checks `definition` and makes it the current version of `name`.
    ///
    /// Requests that hold the old id fail with `definition_changed`. Effect instances, lifecycles and
    /// projectiles finish on the version that they began with. Other definitions that name this one
    /// use the new version from their next application.
    ///
    /// # Errors
    /// No such definition is loaded, or the new one has a bad value or an unknown name.
    pub fn replace<D: Replaceable>(
        &mut self,
        name: &str,
        definition: D,
    ) -> Result<D::Id, DefinitionError> {
        self.id::<D::Id>(name)?;
        definition.check_circles(&self.rules, name).at(name).at(D::TABLE)?;
        self.add(name, definition)
    }

    /// Retires the current version of the definition that `id` is a version of, with nothing in its
    /// place. Returns whether one was loaded.
    ///
    /// What is under way finishes, as after [`replace`](Self::replace). Anything else that needs the
    /// definition fails with `definition_changed` until its name is defined again.
    pub fn unload<I: ReplaceableId>(&mut self, id: I) -> bool {
        id.unload(self.rules_mut())
    }

    /// The id of `name`, or of its current version.
    ///
    /// # Errors
    /// Nothing of that kind has the name. The error suggests a close spelling.
    pub fn id<I: NamedId>(&self, name: &str) -> Result<I, DefinitionError> {
        I::find(&self.rules, name).map_err(|error| self.with_other_kind(error))
    }

    /// The name of `id` as it was declared. It is `""` if these definitions never issued the id, and
    /// can be for one that was retired over a thousand versions ago.
    pub fn name<I: NamedId>(&self, id: I) -> &str {
        id.name(&self.rules).map_or("", |name| name)
    }

    /// Every id of one kind that is current, in the order in which the names were declared.
    pub fn ids<I: NamedId>(&self) -> Vec<I> {
        I::all(&self.rules)
    }

    /// Looks up the names in a magnitude, so that a world can estimate it. It changes nothing.
    ///
    /// # Errors
    /// It is no valid formula, or has a name that is not declared.
    pub fn link(
        &self,
        magnitude: impl Into<Magnitude>,
    ) -> Result<LinkedMagnitude, DefinitionError> {
        LinkedMagnitude::new(&magnitude.into(), &self.rules)
    }

    /// Links a magnitude as a definition's is, so that a world made afterwards can sample it.
    #[doc(hidden)]
    pub fn link_for_sampling(
        &mut self,
        magnitude: &Magnitude,
    ) -> Result<LinkedMagnitude, DefinitionError> {
        LinkedMagnitude::for_sampling(magnitude, &mut self.rules)
    }

    /// The attributes that can be an entity's life, the likeliest first.
    pub fn lives(&self) -> Vec<AttributeId> {
        let candidates = self.rules.lives().candidates.iter();
        candidates
            .filter(|life| life.likelihood > Likelihood::Never)
            .map(|life| life.attribute)
            .collect()
    }

    /// The definition behind `id` as it was written. A retired one is forgotten some time after its last use.
    pub fn get<D: Definition>(&self, id: D::Id) -> Option<&D> {
        D::authored(&self.rules, id)
    }

    #[doc(hidden)]
    #[inline]
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    #[doc(hidden)]
    pub fn shared_name<I: NamedId>(&self, id: I) -> Option<Arc<str>> {
        id.name(&self.rules).cloned()
    }

    /// Every change goes through here, which forgets what follows from the definitions as a whole.
    pub(crate) fn rules_mut(&mut self) -> &mut Rules {
        self.fingerprint.take();
        self.rules.forget_derived();
        &mut self.rules
    }

    fn add<D: Definition>(&mut self, name: &str, definition: D) -> Checked<D::Id> {
        let rules = self.rules_mut();
        let before = (rules.params.len(), rules.groups.len(), rules.tags.watched());
        let added = Names::check(name).and_then(|()| definition.add(rules, name));
        if added.is_err() {
            rules.params.truncate(before.0);
            rules.groups.truncate(before.1);
            rules.unwatch(before.2);
        }
        added.map_err(|error| self.with_other_kind(error)).at(name).at(D::TABLE)
    }

    /// Says of an unknown name if it is that of another kind, as when an effect is taken for its ability.
    fn with_other_kind(&self, error: DefinitionError) -> DefinitionError {
        let rules = self.rules();
        error.with_other_kind(|name| {
            let kinds = [
                (Kind::Ability, rules.abilities.check_free(name).is_err()),
                (Kind::Effect, rules.effects.check_free(name).is_err()),
                (Kind::Projectile, rules.projectiles.check_free(name).is_err()),
                (Kind::Damage, rules.damage.check_free(name).is_err()),
                (Kind::Template, rules.templates.check_free(name).is_err()),
                (Kind::Attribute, rules.attribute_names.get(name).is_some()),
                (Kind::Tag, rules.tags.names.get(name).is_some()),
            ];
            kinds.into_iter().find_map(|(kind, is_taken)| is_taken.then(|| kind.name()))
        })
    }
}

mod sealed {
    use super::*;

    pub trait Id: Copy {
        const KIND: Kind;
        fn find(rules: &Rules, name: &str) -> Checked<Self>;
        fn name(self, rules: &Rules) -> Option<&Arc<str>>;
        fn all(rules: &Rules) -> Vec<Self>;
    }

    pub trait Unload {
        fn unload(self, rules: &mut Rules) -> bool;
    }

    pub trait Define<Id> {
        /// The table of a file that holds this kind.
        const TABLE: &'static str;
        fn check_free(rules: &Rules, name: &str) -> Checked<()>;
        fn check_circles(&self, _: &Rules, _name: &str) -> Checked<()> {
            Ok(())
        }
        fn add(self, rules: &mut Rules, name: &str) -> Checked<Id>;
        fn authored(rules: &Rules, id: Id) -> Option<&Self>;
    }
}

/// An id that has a name in [`Definitions`]. This trait is sealed.
pub trait NamedId: sealed::Id {}

/// The id of a definition that can be unloaded. This trait is sealed.
pub trait ReplaceableId: NamedId + sealed::Unload {}

/// A definition of any kind. This trait is sealed.
pub trait Definition: sealed::Define<<Self as Definition>::Id> {
    /// The kind of id that defining it returns.
    type Id: NamedId;
}

/// A definition that can be replaced during play: any but an attribute. This trait is sealed.
pub trait Replaceable: Definition {}

macro_rules! append_only_ids {
    ($($id:ident of $kind:ident in $($field:ident).+,)+) => {$(
        impl NamedId for $id {}

        impl sealed::Id for $id {
            const KIND: Kind = Kind::$kind;

            fn find(rules: &Rules, name: &str) -> Checked<Self> {
                rules.$($field).+.find(name).map(Self::from_bits)
            }

            fn name(self, rules: &Rules) -> Option<&Arc<str>> {
                rules.$($field).+.name(self.to_bits())
            }

            fn all(rules: &Rules) -> Vec<Self> {
                let ids = (0..Names::len(&rules.$($field).+) as u32).map(Self::from_bits);
                ids.filter(|id| id.name(rules).is_some_and(|name| !name.starts_with(VACANCY))).collect()
            }
        }
    )+};
}

append_only_ids! {
    AttributeId of Attribute in attribute_names,
    TagId of Tag in tags.names,
    ParamId of Param in params,
    CooldownGroupId of Group in groups,
}

impl Definition for AttributeDefinition {
    type Id = AttributeId;
}

impl sealed::Define<AttributeId> for AttributeDefinition {
    const TABLE: &'static str = "attributes";

    fn check_free(rules: &Rules, name: &str) -> Checked<()> {
        rules
            .attribute_names
            .get(name)
            .map_or(Ok(()), |place| Err(rules.attribute_names.duplicate(place)))
    }

    fn add(self, rules: &mut Rules, name: &str) -> Checked<AttributeId> {
        rules.add_attribute(name, self)
    }

    fn authored(rules: &Rules, id: AttributeId) -> Option<&Self> {
        rules.authored_attributes.get(id.index())
    }
}

macro_rules! versioned {
    ($($definition:ident, $id:ident of $kind:ident, $rule:ident in $registry:ident $(after $prepare:ident)? $(naming $parts:ident)? $(if $check:ident then $link:ident)?;)+) => {$(
        impl NamedId for $id {}
        impl ReplaceableId for $id {}
        impl Replaceable for $definition {}

        impl Definition for $definition {
            type Id = $id;
        }

        impl sealed::Id for $id {
            const KIND: Kind = Kind::$kind;

            fn find(rules: &Rules, name: &str) -> Checked<Self> {
                rules.$registry.find(name).map(|(_, version)| Self::from_bits(version))
            }

            fn name(self, rules: &Rules) -> Option<&Arc<str>> {
                rules.$registry.slot_name(rules.$registry.slot(self.to_bits())?)
            }

            fn all(rules: &Rules) -> Vec<Self> {
                rules.$registry.current_versions().map(Self::from_bits).collect()
            }
        }

        impl sealed::Unload for $id {
            fn unload(self, rules: &mut Rules) -> bool {
                let registry = &mut rules.$registry;
                let loaded = registry.slot(self.to_bits()).filter(|&slot| registry.resolve(slot).is_some());
                loaded.map(|slot| registry.retire(slot)).is_some()
            }
        }

        impl sealed::Define<$id> for $definition {
            const TABLE: &'static str = stringify!($registry);

            fn check_free(rules: &Rules, name: &str) -> Checked<()> {
                rules.$registry.check_free(name)
            }

            $(fn check_circles(&self, rules: &Rules, name: &str) -> Checked<()> {
                // A set has been checked as a whole.
                if rules.names_are_coming {
                    return Ok(());
                }
                let mut parts = self.$parts();
                // Nothing else can lead to a new name.
                if rules.$registry.slot_named(name).is_none() {
                    parts.retain(|(_, part)| part.eq_ignore_ascii_case(name));
                }
                rules.refuse_circle((stringify!($registry), name), parts)
            })?

            fn add(self, rules: &mut Rules, name: &str) -> Checked<$id> {
                let authored = self;
                $(let authored = rules.$prepare(authored)?;)?
                let names = rules.$registry.begin_version(name)?;
                let pushed = rules::$rule::compile(&authored, rules).and_then(|rule| {
                    $(rules.$check(name, &rule)?;)?
                    // A world has released what it does not use before it gets here. Without one, nothing is in use.
                    if rules.$registry.is_release_due() {
                        rules.$registry.release(&|_| false);
                    }
                    rules.$registry.push(name, authored, rule)
                });
                rules.$registry.defining = None;
                let version = pushed.inspect_err(|_| rules.$registry.truncate_names(names))?;
                $(rules.$link(version);)?
                Ok($id::from_bits(version))
            }

            fn authored(rules: &Rules, id: $id) -> Option<&Self> {
                rules.$registry.authored(id.to_bits())
            }
        }
    )+};
}

versioned! {
    DamageDefinition, DamageId of Damage, DamageRule in damage;
    ProjectileDefinition, ProjectileId of Projectile, ProjectileRule in projectiles naming parts;
    EffectDefinition, EffectId of Effect, EffectRule in effects naming parts
        if refuse_self_dependence then add_dependencies;
    AbilityDefinition, AbilityId of Ability, AbilityRule in abilities;
    TemplateDefinition, TemplateId of Template, TemplateRule in templates after inherited;
}
