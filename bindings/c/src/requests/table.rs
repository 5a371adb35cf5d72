//! The one list of requests. The header's numbers, the manual's table, C#'s constructors and Python's
//! numbers are made from it, and a test holds it to the engine's `Command`.

/// One kind of request, and the fields of a `ManipleRequest` that it reads.
#[derive(Clone, Copy, Debug)]
pub struct RequestShape {
    /// Its type in Rust.
    pub name: &'static str,
    /// The name of its number in C.
    pub constant: &'static str,
    /// That number.
    pub number: u32,
    /// The fields that it needs.
    pub required: &'static [Argument],
    /// Those that it can have. `context` stands for all of [`CONTEXT_FIELDS`].
    pub optional: &'static [Argument],
}

/// One field of a request.
#[derive(Clone, Copy, Debug)]
pub struct Argument {
    /// Its name in the struct.
    pub field: &'static str,
    /// What it means in this request.
    pub meaning: &'static str,
    /// Its type here, if that says more than the field's.
    pub kind: Option<&'static str>,
}

/// The fields that make a request's context.
pub const CONTEXT_FIELDS: [&str; 8] = [
    "values",
    "source_id",
    "source_actor",
    "credited_ability",
    "origin",
    "impact",
    "impact_normal",
    "impact_detail",
];

/// Whether requests of `kind` read `field`. A context can carry an aim, whatever the request.
pub(super) fn reads(kind: u32, field: &str) -> bool {
    let in_context = CONTEXT_FIELDS.contains(&field) || ["point", "direction"].contains(&field);
    let shape = REQUESTS.iter().find(|shape| shape.number == kind);
    let mut arguments =
        shape.into_iter().flat_map(|shape| shape.required.iter().chain(shape.optional));
    arguments.any(|own| own.field == field || own.field == "context" && in_context)
}

macro_rules! arguments {
    ($($field:ident $(as $meaning:ident $(: $kind:ident)?)?),*) => {
        &[$(Argument {
            field: stringify!($field),
            meaning: [$(stringify!($meaning),)? stringify!($field)][0],
            kind: [$($(Some(stringify!($kind)),)?)? None][0],
        }),*]
    };
}

macro_rules! requests {
    ($($constant:ident = $number:literal $name:ident($($required:tt)*) [$($optional:tt)*],)+) => {
        $(
            #[doc = concat!("The kind of a `", stringify!($name), "`.")]
            pub const $constant: u32 = $number;
        )+

        /// Every kind of request.
        pub const REQUESTS: &[RequestShape] = &[$(RequestShape {
            name: stringify!($name),
            constant: stringify!($constant),
            number: $number,
            required: arguments!($($required)*),
            optional: arguments!($($optional)*),
        }),+];
    };
}

requests! {
    MANIPLE_REQUEST_SPAWN = 1 Spawn(id as template: TemplateId) [position, values as attributes],
    MANIPLE_REQUEST_DESTROY = 2 Destroy(target) [],
    MANIPLE_REQUEST_SET_POSITION = 3 SetPosition(target, position) [],
    MANIPLE_REQUEST_ADD_ATTRIBUTE = 4 AddAttribute(target, id as attribute: AttributeId, value) [],
    MANIPLE_REQUEST_REMOVE_ATTRIBUTE = 5 RemoveAttribute(target, id as attribute: AttributeId) [],
    MANIPLE_REQUEST_BIND_ACTOR = 6 BindActor(number as actor, target) [],
    MANIPLE_REQUEST_UNBIND_ACTOR = 7 UnbindActor(number as actor) [],
    MANIPLE_REQUEST_CHANGE_ATTRIBUTE = 8 ChangeAttribute(target, id as attribute: AttributeId, op, value) [],
    MANIPLE_REQUEST_CHANGE_TAG = 9 ChangeTag(target, id as tag: TagId) [count],
    MANIPLE_REQUEST_APPLY_EFFECT = 10 ApplyEffect(id as effect: EffectId) [target, source, point, actor, roll, context],
    MANIPLE_REQUEST_REMOVE_EFFECT = 11 RemoveEffect(number as instance) [target],
    MANIPLE_REQUEST_DAMAGE = 12 Damage(id as definition: DamageId, target, value as amount)
        [source, penetration, shield_bypass, damage_type, roll, captured, context],
    MANIPLE_REQUEST_LAUNCH = 13 Launch(id as projectile: ProjectileId, source) [target, point, direction, roll, context],
    MANIPLE_REQUEST_REPORT_IMPACT = 14 ReportImpact(number as flight) [target, impact, impact_normal, impact_detail],
    MANIPLE_REQUEST_CANCEL_FLIGHT = 15 CancelFlight(number as flight) [],
    MANIPLE_REQUEST_GRANT = 16 Grant(source, id as ability: AbilityId) [values as parameters],
    MANIPLE_REQUEST_REVOKE = 17 Revoke(source, id as ability: AbilityId) [],
    MANIPLE_REQUEST_ACTIVATE = 18 Activate(source, id as ability: AbilityId) [target, point, direction, roll, context],
    MANIPLE_REQUEST_CANCEL = 19 Cancel(source) [],
    MANIPLE_REQUEST_INTERRUPT = 20 Interrupt(source) [],
    MANIPLE_REQUEST_RESTORE_STATE = 21 RestoreState(target, snapshot) [],
    MANIPLE_REQUEST_RESTORE_ATTRIBUTES = 22 RestoreAttributes(target, values as bases) [],
    MANIPLE_REQUEST_SET_SEED = 23 SetSeed(number as seed) [],
    MANIPLE_REQUEST_CHANGE_ABILITY = 24 ChangeAbility(source, id as ability: AbilityId, op)
        [cooldown, shared_cooldown, charges, values as parameters],
}
