//! Definitions as people write them: by name, in code or in a file.

mod ability;
mod ability_change;
mod area;
mod attribute;
mod damage;
mod dispel;
mod effect;
mod magnitude;
mod number;
mod place;
mod projectile;
mod set;
mod span;
mod stage;
mod summon;
mod table;
mod template;
mod trigger;

pub use ability::{AbilityAim, AbilityDefinition, Channel, Charges, Cost, SharedCooldown};
pub use ability_change::{AbilityChange, AbilityOp};
pub use area::{Area, Around, Relation};
pub use attribute::{AttributeDefinition, ChangeOp};
pub use damage::{DamageDefinition, DeathPolicy, Hit, Mitigation};
pub use dispel::Dispel;
pub use effect::{
    AtLimit, Change, EffectDefinition, Modifier, ModifierOp, StackBy, StackExpiry, Stacking,
};
pub use magnitude::{Magnitude, NumberOrAttribute, Operand};
pub(crate) use number::narrow;
pub use place::{Movement, Place};
pub use projectile::{Burst, Fan, Motion, ProjectileDefinition};
pub use set::DefinitionSet;
pub use span::Span;
pub(crate) use span::unlike_a_duration;
pub use stage::{DamageStage, StageOp};
pub use summon::Summon;
pub use table::TableDefinition;
pub use template::TemplateDefinition;
pub use trigger::{Party, Trigger, Whose};
