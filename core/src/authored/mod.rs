//! Definitions as people write them: by name, in code or in a file.

mod ability;
mod attribute;
mod damage;
mod effect;
mod magnitude;
mod projectile;
mod set;
mod template;

pub use ability::{AbilityDefinition, Channel, Charges, Cost, SharedCooldown};
pub use attribute::{AttributeDefinition, ChangeOp};
pub use damage::{DamageDefinition, DeathPolicy, Hit, Mitigation};
pub use effect::{AtLimit, Change, EffectDefinition, Modifier, ModifierOp, StackBy, Stacking};
pub use magnitude::{Magnitude, NumberOrAttribute, Operand};
pub use projectile::{Motion, ProjectileDefinition};
pub use set::DefinitionSet;
pub use template::TemplateDefinition;
