//! The permanent numbers that are the interface's own. Those of the engine's faults, events and other
//! lists reach the header from the engine, and those of requests from `requests/table.rs`.
#![allow(missing_docs)]

pub const MANIPLE_OK: i32 = 0;
/// A pointer is null.
pub const MANIPLE_ERROR_NULL: i32 = 200;
/// A number is no kind, operation or actor, text is not UTF-8, or a struct is too small or sets a field
/// that this version does not have.
pub const MANIPLE_ERROR_ARGUMENT: i32 = 201;
/// A buffer is too short. The count says how long it must be.
pub const MANIPLE_ERROR_BUFFER: i32 = 202;
/// A definition file is bad, or a name is unknown.
pub const MANIPLE_ERROR_DEFINITION: i32 = 203;
/// A save cannot be made or read.
pub const MANIPLE_ERROR_SAVE: i32 = 204;
/// The library has a bug.
pub const MANIPLE_ERROR_PANIC: i32 = 205;
/// The state does not fit the rules of a patch.
pub const MANIPLE_ERROR_PATCH: i32 = 206;
/// The system would not start a thread.
pub const MANIPLE_ERROR_THREADS: i32 = 207;
/// A packet came twice or late. Any link does this at times, and it needs no action.
pub const MANIPLE_ERROR_STALE_PACKET: i32 = 220;
/// A packet is cut short, corrupt, oversized, out of turn, of another session, or one too many.
pub const MANIPLE_ERROR_BAD_PACKET: i32 = 221;
/// The two sides have different releases of Maniple.
pub const MANIPLE_ERROR_OTHER_RELEASE: i32 = 222;
/// The two sides have different rules.
pub const MANIPLE_ERROR_OTHER_RULES: i32 = 223;
/// The server has ended the session.
pub const MANIPLE_ERROR_SESSION_ENDED: i32 = 224;
/// A replica would pass a limit on its memory.
pub const MANIPLE_ERROR_NO_ROOM: i32 = 225;
/// No client with this id is connected.
pub const MANIPLE_ERROR_UNKNOWN_CLIENT: i32 = 226;
/// The server is full.
pub const MANIPLE_ERROR_TOO_MANY_CLIENTS: i32 = 227;
/// The client has had no update yet, or was refused.
pub const MANIPLE_ERROR_NOT_PLAYING: i32 = 228;
/// The client does not own the entity.
pub const MANIPLE_ERROR_NOT_OWNED: i32 = 229;
/// Too many of the client's requests wait for an answer.
pub const MANIPLE_ERROR_TOO_MANY_REQUESTS: i32 = 230;
/// The target is outside the client's interest, or is gone.
pub const MANIPLE_ERROR_UNSEEN_TARGET: i32 = 231;
/// The client asks more often than the server allows.
pub const MANIPLE_ERROR_RATE_LIMITED: i32 = 232;
/// The world refused a client's request, for a reason that would name a hidden attribute.
pub const MANIPLE_ERROR_HIDDEN: i32 = 233;

pub const MANIPLE_NAME_ATTRIBUTE: u32 = 0;
pub const MANIPLE_NAME_TAG: u32 = 1;
pub const MANIPLE_NAME_PARAM: u32 = 2;
pub const MANIPLE_NAME_TEMPLATE: u32 = 3;
pub const MANIPLE_NAME_DAMAGE: u32 = 4;
pub const MANIPLE_NAME_EFFECT: u32 = 5;
pub const MANIPLE_NAME_PROJECTILE: u32 = 6;
pub const MANIPLE_NAME_ABILITY: u32 = 7;

pub const MANIPLE_STANDING_COUNTS: u32 = 0;
pub const MANIPLE_STANDING_OUTRANKED: u32 = 1;
pub const MANIPLE_STANDING_OVERRIDDEN: u32 = 2;
pub const MANIPLE_STANDING_SUSPENDED: u32 = 3;
pub const MANIPLE_STANDING_FAILED: u32 = 4;

pub const MANIPLE_REGION_NOWHERE: u32 = 0;
pub const MANIPLE_REGION_SPHERE: u32 = 1;
pub const MANIPLE_REGION_AROUND: u32 = 2;
pub const MANIPLE_REGION_EVERYWHERE: u32 = 3;

pub const MANIPLE_VISIBILITY_EVERYONE: u32 = 0;
pub const MANIPLE_VISIBILITY_OWNER: u32 = 1;
pub const MANIPLE_VISIBILITY_SERVER: u32 = 2;

pub const MANIPLE_CLIENT_STATUS_CONNECTING: u32 = 0;
pub const MANIPLE_CLIENT_STATUS_PLAYING: u32 = 1;
pub const MANIPLE_CLIENT_STATUS_REFUSED: u32 = 2;

pub const MANIPLE_CLIENT_EVENT_ANSWER: u32 = 0;
pub const MANIPLE_CLIENT_EVENT_HIT: u32 = 1;
pub const MANIPLE_CLIENT_EVENT_KILL: u32 = 2;

pub const MANIPLE_SHAPE_SPHERE: u32 = 0;
pub const MANIPLE_SHAPE_CONE: u32 = 1;
pub const MANIPLE_SHAPE_BOX: u32 = 2;

/// A policy has no objection.
pub const MANIPLE_VERDICT_ABSTAIN: i32 = 0;
/// A policy forbids the hit.
pub const MANIPLE_VERDICT_DENY: i32 = 1;
/// A policy cannot answer, which stops the world until it is restored.
pub const MANIPLE_VERDICT_FAIL: i32 = -1;

/// In place of an id: none. Where you give an id, 0 is none too.
pub const MANIPLE_NONE: u32 = 0xffff_ffff;
