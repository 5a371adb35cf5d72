//! What the plain numbers in a struct stand for. The C# package gives each a type of its own.

/// An entity, or 0 for none.
pub type ManipleEntity = u64;
/// A length of time.
pub type ManipleNanoseconds = u64;
/// A length of time, or UINT64_MAX for one with no end.
pub type ManipleNanosecondsOrEndless = u64;
/// MANIPLE_OK, or a MANIPLE_ERROR_ number.
pub type ManipleStatus = i32;

/// The id of a definition, attribute, tag or parameter. Which of those it is depends on another field.
pub type ManipleId = u32;
/// The id of an attribute.
pub type ManipleAttributeId = u32;
/// The id of a tag.
pub type ManipleTagId = u32;
/// The id of a parameter.
pub type ManipleParamId = u32;
/// The id of a template.
pub type ManipleTemplateId = u32;
/// The id of a damage definition.
pub type ManipleDamageId = u32;
/// The id of an effect.
pub type ManipleEffectId = u32;
/// The id of a projectile.
pub type ManipleProjectileId = u32;
/// The id of an ability.
pub type ManipleAbilityId = u32;

/// A MANIPLE_NAME_ number.
pub type ManipleNameKind = u32;
/// A MANIPLE_REQUEST_ number.
pub type ManipleRequestKind = u32;
/// A MANIPLE_OP_ number.
pub type ManipleOp = u32;
/// A MANIPLE_EVENT_ number.
pub type ManipleEventKind = u32;
/// A MANIPLE_PHASE_ number.
pub type ManiplePhase = u32;
/// A MANIPLE_DISPOSITION_ number.
pub type ManipleDisposition = u32;
/// A MANIPLE_DEATH_ number.
pub type ManipleDeathResult = u32;
/// A MANIPLE_ON_DEATH_ number.
pub type ManipleDeathPolicy = u32;
/// A MANIPLE_STAGE_ number.
pub type ManipleStageOp = u32;
/// A MANIPLE_CAST_ number.
pub type ManipleCastStage = u32;
/// A MANIPLE_MODIFIER_ number.
pub type ManipleModifierOp = u32;
/// A MANIPLE_STANDING_ number.
pub type ManipleModifierStanding = u32;
/// A MANIPLE_SHAPE_ number.
pub type ManipleShape = u32;
/// A MANIPLE_REGION_ number.
pub type ManipleRegion = u32;
/// A MANIPLE_VISIBILITY_ number.
pub type ManipleVisibility = u32;
/// A MANIPLE_CLIENT_STATUS_ number.
pub type ManipleClientStatus = u32;
/// A MANIPLE_CLIENT_EVENT_ number.
pub type ManipleClientEventKind = u32;
/// A MANIPLE_REMOVAL_ number.
pub type ManipleRemovalReason = u32;
/// A MANIPLE_FLIGHT_ number.
pub type ManipleFlightResult = u32;
/// A MANIPLE_END_ number.
pub type ManipleEndReason = u32;
