/* Maniple for C and C++. docs/hosts/c.md is its manual. It is generated from bindings/c/src.
 *
 * A function that returns a status returns MANIPLE_OK or the number of an error, and then
 * maniple_last_error() has the message. A pointer may be null only where its comment says so. Any
 * other must be valid for the call, and text is UTF-8 that ends with a 0. */

#ifndef MANIPLE_H
#define MANIPLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MANIPLE_VERSION_MAJOR 0
#define MANIPLE_VERSION_MINOR 1
#define MANIPLE_VERSION_PATCH 0
#define MANIPLE_VERSION_STRING "0.1.0"
// major * 1000000 + minor * 1000 + patch. Compare it with maniple_version().
#define MANIPLE_VERSION 1000

#define MANIPLE_ERROR_HOST_FAILED 1
#define MANIPLE_ERROR_RECURSION_LIMIT 2
#define MANIPLE_ERROR_WORLD_BUSY 3
#define MANIPLE_ERROR_IGNORED 4
#define MANIPLE_ERROR_QUEUE_FULL 5
#define MANIPLE_ERROR_DEFINITION_CHANGED 6
#define MANIPLE_ERROR_UNKNOWN_ID 7
#define MANIPLE_ERROR_NOT_FOUND 8
#define MANIPLE_ERROR_NOT_QUEUEABLE 9
#define MANIPLE_ERROR_STALE_TARGET 10
#define MANIPLE_ERROR_STALE_SOURCE 11
#define MANIPLE_ERROR_ENTITY_ALREADY_INVALID 12
#define MANIPLE_ERROR_NON_FINITE 13
#define MANIPLE_ERROR_OUT_OF_RANGE 14
#define MANIPLE_ERROR_SOURCE_REQUIRED 15
#define MANIPLE_ERROR_TARGET_REQUIRED 16
#define MANIPLE_ERROR_MISSING_ATTRIBUTE 17
#define MANIPLE_ERROR_MISSING_PARAM 18
#define MANIPLE_ERROR_MISSING_POSITION 19
#define MANIPLE_ERROR_MISSING_COLUMN 20
#define MANIPLE_ERROR_LENGTH_MISMATCH 21
#define MANIPLE_ERROR_MISSING_TAG 30
#define MANIPLE_ERROR_BLOCKED_TAG 31
#define MANIPLE_ERROR_TAG_CAPACITY 32
#define MANIPLE_ERROR_TAG_OVERFLOW 33
#define MANIPLE_ERROR_SELF_DAMAGE 40
#define MANIPLE_ERROR_POLICY_DENIED 41
#define MANIPLE_ERROR_TARGET_DEAD 42
#define MANIPLE_ERROR_NO_STAGE_FUNCTION 43
#define MANIPLE_ERROR_EFFECT_CAPACITY 50
#define MANIPLE_ERROR_STACK_LIMIT 51
#define MANIPLE_ERROR_NO_RECEIVER 52
#define MANIPLE_ERROR_RECEIVER_REJECTED 53
#define MANIPLE_ERROR_PROJECTILE_CAPACITY 54
#define MANIPLE_ERROR_IMMUNE 55
#define MANIPLE_ERROR_SUSPENDED 56
#define MANIPLE_ERROR_NOT_GRANTED 60
#define MANIPLE_ERROR_ALREADY_GRANTED 61
#define MANIPLE_ERROR_BUSY 62
#define MANIPLE_ERROR_AWAITING_DESTRUCTION 63
#define MANIPLE_ERROR_OUT_OF_REACH 64
#define MANIPLE_ERROR_ON_COOLDOWN 65
#define MANIPLE_ERROR_NO_CHARGES 66
#define MANIPLE_ERROR_INSUFFICIENT 67
#define MANIPLE_ERROR_NO_ACTIVE_ABILITY 68
#define MANIPLE_ERROR_LIFECYCLE_CHANGED 69
#define MANIPLE_ERROR_NOT_INTERRUPTIBLE 70
#define MANIPLE_ERROR_SOURCE_DEAD 71
#define MANIPLE_ERROR_TOO_CLOSE 72
#define MANIPLE_ERROR_UNMET 73
#define MANIPLE_ERROR_INVALID_SNAPSHOT 80
#define MANIPLE_ERROR_ENTITY_CAPACITY 81
#define MANIPLE_ERROR_DUPLICATE_ATTRIBUTE 82
#define MANIPLE_ERROR_ATTRIBUTE_IN_USE 83
#define MANIPLE_ERROR_ALREADY_BOUND 84
#define MANIPLE_ERROR_INVALID_COLUMN 85
#define MANIPLE_ERROR_DUPLICATE_POLICY 90
#define MANIPLE_ERROR_TOO_MANY_POLICIES 91
#define MANIPLE_ERROR_POLICY_NOT_REGISTERED 92

#define MANIPLE_EVENT_ENTITY_SPAWNED 0
#define MANIPLE_EVENT_ENTITY_DESTROYED 1
#define MANIPLE_EVENT_ATTRIBUTE_CHANGED 2
#define MANIPLE_EVENT_TAG_CHANGED 3
#define MANIPLE_EVENT_EFFECT_EXECUTED 4
#define MANIPLE_EVENT_EFFECT_APPLIED 5
#define MANIPLE_EVENT_EFFECT_STACKED 6
#define MANIPLE_EVENT_EFFECT_PULSED 7
#define MANIPLE_EVENT_EFFECT_REMOVED 8
#define MANIPLE_EVENT_PROJECTILE_LAUNCHED 9
#define MANIPLE_EVENT_PROJECTILE_FINISHED 10
#define MANIPLE_EVENT_IMPACT_FAILED 11
#define MANIPLE_EVENT_DAMAGE_APPLIED 12
#define MANIPLE_EVENT_ENTITY_KILLED 13
#define MANIPLE_EVENT_DEACTIVATION_REQUESTED 14
#define MANIPLE_EVENT_ABILITY_GRANTED 15
#define MANIPLE_EVENT_ABILITY_REVOKED 16
#define MANIPLE_EVENT_ABILITY_STARTED 17
#define MANIPLE_EVENT_ABILITY_ACTIVATED 18
#define MANIPLE_EVENT_ABILITY_COMMITTED 19
#define MANIPLE_EVENT_ABILITY_PULSED 20
#define MANIPLE_EVENT_ABILITY_ENDED 21
#define MANIPLE_EVENT_ABILITY_FAILED 22
#define MANIPLE_EVENT_ACTIVATION_REQUEST_COMPLETED 23
#define MANIPLE_EVENT_REQUEST_COMPLETED 24
#define MANIPLE_EVENT_EFFECT_SUSPENDED 25
#define MANIPLE_EVENT_EFFECT_RESUMED 26
#define MANIPLE_EVENT_EFFECT_FAILED 27
#define MANIPLE_EVENT_PROJECTILE_PIERCED 28
#define MANIPLE_EVENT_CHAIN_CUT 29
#define MANIPLE_EVENT_REACTOR_REFUSED 30
#define MANIPLE_EVENT_EFFECT_LANDED 31
#define MANIPLE_EVENT_ZONE_OPENED 32
#define MANIPLE_EVENT_ZONE_CLOSED 33
#define MANIPLE_EVENT_MOVE_STARTED 34

#define MANIPLE_PHASE_ENTITY_STATE_RESTORES 0
#define MANIPLE_PHASE_ATTRIBUTE_SNAPSHOT_RESTORES 1
#define MANIPLE_PHASE_ATTRIBUTE_CHANGES 2
#define MANIPLE_PHASE_TAG_CHANGES 3
#define MANIPLE_PHASE_INSTANT_EFFECTS 4
#define MANIPLE_PHASE_PERSISTENT_EFFECTS 5
#define MANIPLE_PHASE_PROJECTILE_IMPACTS 6
#define MANIPLE_PHASE_DAMAGE 7
#define MANIPLE_PHASE_DEATH_HANDLING 8
#define MANIPLE_PHASE_ABILITY_LIFECYCLES 9
#define MANIPLE_PHASE_ABILITY_REQUESTS 10

#define MANIPLE_DISPOSITION_NEW 0
#define MANIPLE_DISPOSITION_ADDED 1
#define MANIPLE_DISPOSITION_REFRESHED 2
#define MANIPLE_DISPOSITION_OVERFLOWED 3
#define MANIPLE_DISPOSITION_DECAYED 4
#define MANIPLE_DISPOSITION_REDUCED 5

#define MANIPLE_REMOVAL_EXPIRED 0
#define MANIPLE_REMOVAL_REMOVED 1
#define MANIPLE_REMOVAL_CANCELLED 2
#define MANIPLE_REMOVAL_ENTITY_DESTROYED 3
#define MANIPLE_REMOVAL_OVERFLOWED 4
#define MANIPLE_REMOVAL_DIED 5
#define MANIPLE_REMOVAL_SPENT 6
#define MANIPLE_REMOVAL_LAPSED 7

#define MANIPLE_FLIGHT_HIT 0
#define MANIPLE_FLIGHT_TARGET_LOST 1
#define MANIPLE_FLIGHT_EXPIRED 2
#define MANIPLE_FLIGHT_CANCELLED 3
#define MANIPLE_FLIGHT_LANDED 4

#define MANIPLE_DEATH_NONE 0
#define MANIPLE_DEATH_DEACTIVATION_REQUESTED 1
#define MANIPLE_DEATH_DESTRUCTION_QUEUED 2
#define MANIPLE_DEATH_QUEUE_FULL 3

#define MANIPLE_ON_DEATH_KEEP 0
#define MANIPLE_ON_DEATH_DEACTIVATE 1
#define MANIPLE_ON_DEATH_DESTROY 2
#define MANIPLE_ON_DEATH_CORPSE 3

#define MANIPLE_END_COMPLETED 0
#define MANIPLE_END_CANCELLED 1
#define MANIPLE_END_INTERRUPTED 2
#define MANIPLE_END_REVOKED 3
#define MANIPLE_END_RESTORED 4
#define MANIPLE_END_ENTITY_DESTROYED 5
#define MANIPLE_END_DIED 6

#define MANIPLE_OP_ADD 0
#define MANIPLE_OP_SET 1
#define MANIPLE_OP_MULTIPLY 2
#define MANIPLE_OP_AT_LEAST 3

#define MANIPLE_STAGE_SCALE 0
#define MANIPLE_STAGE_SUBTRACT 1
#define MANIPLE_STAGE_RATIO 2
#define MANIPLE_STAGE_ABSORB 3
#define MANIPLE_STAGE_FLOOR 4
#define MANIPLE_STAGE_HOST 5

#define MANIPLE_CAST_CASTING 0
#define MANIPLE_CAST_CHANNELLING 1
#define MANIPLE_CAST_COMPLETED 2

#define MANIPLE_MODIFIER_ADD 0
#define MANIPLE_MODIFIER_PERCENT 1
#define MANIPLE_MODIFIER_MULTIPLY 2
#define MANIPLE_MODIFIER_OVERRIDE 3

// The events that the world of a server must log.
#define MANIPLE_SERVER_EVENTS (1ull << MANIPLE_EVENT_DAMAGE_APPLIED | 1ull << MANIPLE_EVENT_ENTITY_KILLED)

// A request's context is its fields `values`, `source_id`, `source_actor`, `credited_ability`, `origin`, `impact`, `impact_normal`, `impact_detail`.

// It needs `id` (template). It can have `position`, `values` (attributes).
#define MANIPLE_REQUEST_SPAWN 1
// It needs `target`.
#define MANIPLE_REQUEST_DESTROY 2
// It needs `target`, `position`.
#define MANIPLE_REQUEST_SET_POSITION 3
// It needs `target`, `id` (attribute), `value`.
#define MANIPLE_REQUEST_ADD_ATTRIBUTE 4
// It needs `target`, `id` (attribute).
#define MANIPLE_REQUEST_REMOVE_ATTRIBUTE 5
// It needs `number` (actor), `target`.
#define MANIPLE_REQUEST_BIND_ACTOR 6
// It needs `number` (actor).
#define MANIPLE_REQUEST_UNBIND_ACTOR 7
// It needs `target`, `id` (attribute), `op`, `value`.
#define MANIPLE_REQUEST_CHANGE_ATTRIBUTE 8
// It needs `target`, `id` (tag). It can have `count`.
#define MANIPLE_REQUEST_CHANGE_TAG 9
// It needs `id` (effect). It can have `target`, `source`, `point`, `actor`, `roll`, a context.
#define MANIPLE_REQUEST_APPLY_EFFECT 10
// It needs `number` (instance). It can have `target`.
#define MANIPLE_REQUEST_REMOVE_EFFECT 11
// It needs `id` (definition), `target`, `value` (amount). It can have `source`, `penetration`, `shield_bypass`, `damage_type`, `roll`, `captured`, a context.
#define MANIPLE_REQUEST_DAMAGE 12
// It needs `id` (projectile), `source`. It can have `target`, `point`, `direction`, `roll`, a context.
#define MANIPLE_REQUEST_LAUNCH 13
// It needs `number` (flight). It can have `target`, `impact`, `impact_normal`, `impact_detail`.
#define MANIPLE_REQUEST_REPORT_IMPACT 14
// It needs `number` (flight).
#define MANIPLE_REQUEST_CANCEL_FLIGHT 15
// It needs `source`, `id` (ability). It can have `values` (parameters).
#define MANIPLE_REQUEST_GRANT 16
// It needs `source`, `id` (ability).
#define MANIPLE_REQUEST_REVOKE 17
// It needs `source`, `id` (ability). It can have `target`, `point`, `direction`, `roll`, a context.
#define MANIPLE_REQUEST_ACTIVATE 18
// It needs `source`.
#define MANIPLE_REQUEST_CANCEL 19
// It needs `source`.
#define MANIPLE_REQUEST_INTERRUPT 20
// It needs `target`, `snapshot`.
#define MANIPLE_REQUEST_RESTORE_STATE 21
// It needs `target`, `values` (bases).
#define MANIPLE_REQUEST_RESTORE_ATTRIBUTES 22
// It needs `number` (seed).
#define MANIPLE_REQUEST_SET_SEED 23
// It needs `source`, `id` (ability), `op`. It can have `cooldown`, `shared_cooldown`, `charges`, `values` (parameters).
#define MANIPLE_REQUEST_CHANGE_ABILITY 24

#define MANIPLE_OK 0

// A pointer is null.
#define MANIPLE_ERROR_NULL 200

// A number is no kind, operation or actor, text is not UTF-8, or a struct is too small or sets a field
// that this version does not have.
#define MANIPLE_ERROR_ARGUMENT 201

// A buffer is too short. The count says how long it must be.
#define MANIPLE_ERROR_BUFFER 202

// A definition file is bad, or a name is unknown.
#define MANIPLE_ERROR_DEFINITION 203

// A save cannot be made or read.
#define MANIPLE_ERROR_SAVE 204

// The library has a bug.
#define MANIPLE_ERROR_PANIC 205

// The state does not fit the rules of a patch.
#define MANIPLE_ERROR_PATCH 206

// The system would not start a thread.
#define MANIPLE_ERROR_THREADS 207

// A packet came twice or late. Any link does this at times, and it needs no action.
#define MANIPLE_ERROR_STALE_PACKET 220

// A packet is cut short, corrupt, oversized, out of turn, of another session, or one too many.
#define MANIPLE_ERROR_BAD_PACKET 221

// The two sides have different releases of Maniple.
#define MANIPLE_ERROR_OTHER_RELEASE 222

// The two sides have different rules.
#define MANIPLE_ERROR_OTHER_RULES 223

// The server has ended the session.
#define MANIPLE_ERROR_SESSION_ENDED 224

// A replica would pass a limit on its memory.
#define MANIPLE_ERROR_NO_ROOM 225

// No client with this id is connected.
#define MANIPLE_ERROR_UNKNOWN_CLIENT 226

// The server is full.
#define MANIPLE_ERROR_TOO_MANY_CLIENTS 227

// The client has had no update yet, or was refused.
#define MANIPLE_ERROR_NOT_PLAYING 228

// The client does not own the entity.
#define MANIPLE_ERROR_NOT_OWNED 229

// Too many of the client's requests wait for an answer.
#define MANIPLE_ERROR_TOO_MANY_REQUESTS 230

// The target is outside the client's interest, or is gone.
#define MANIPLE_ERROR_UNSEEN_TARGET 231

// The client asks more often than the server allows.
#define MANIPLE_ERROR_RATE_LIMITED 232

// The world refused a client's request, for a reason that would name a hidden attribute.
#define MANIPLE_ERROR_HIDDEN 233

#define MANIPLE_NAME_ATTRIBUTE 0

#define MANIPLE_NAME_TAG 1

#define MANIPLE_NAME_PARAM 2

#define MANIPLE_NAME_TEMPLATE 3

#define MANIPLE_NAME_DAMAGE 4

#define MANIPLE_NAME_EFFECT 5

#define MANIPLE_NAME_PROJECTILE 6

#define MANIPLE_NAME_ABILITY 7

#define MANIPLE_STANDING_COUNTS 0

#define MANIPLE_STANDING_OUTRANKED 1

#define MANIPLE_STANDING_OVERRIDDEN 2

#define MANIPLE_STANDING_SUSPENDED 3

#define MANIPLE_STANDING_FAILED 4

#define MANIPLE_REGION_NOWHERE 0

#define MANIPLE_REGION_SPHERE 1

#define MANIPLE_REGION_AROUND 2

#define MANIPLE_REGION_EVERYWHERE 3

#define MANIPLE_VISIBILITY_EVERYONE 0

#define MANIPLE_VISIBILITY_OWNER 1

#define MANIPLE_VISIBILITY_SERVER 2

#define MANIPLE_CLIENT_STATUS_CONNECTING 0

#define MANIPLE_CLIENT_STATUS_PLAYING 1

#define MANIPLE_CLIENT_STATUS_REFUSED 2

#define MANIPLE_CLIENT_EVENT_ANSWER 0

#define MANIPLE_CLIENT_EVENT_HIT 1

#define MANIPLE_CLIENT_EVENT_KILL 2

#define MANIPLE_SHAPE_SPHERE 0

#define MANIPLE_SHAPE_CONE 1

#define MANIPLE_SHAPE_BOX 2

// A policy has no objection.
#define MANIPLE_VERDICT_ABSTAIN 0

// A policy forbids the hit.
#define MANIPLE_VERDICT_DENY 1

// A policy cannot answer, which stops the world until it is restored.
#define MANIPLE_VERDICT_FAIL -1

// In place of an id: none. Where you give an id, 0 is none too.
#define MANIPLE_NONE 4294967295

// A source's power and critical values at one moment, for a hit that lands after it may have changed or gone.
typedef struct ManipleCapturedSource ManipleCapturedSource;

// A copy of a world's state in memory, for rollback. It keeps its buffers from one use to the next.
typedef struct ManipleCheckpoint ManipleCheckpoint;

// One session with a server. To connect again, or after a patch, make a new one. One thread at a time can be
// inside it.
typedef struct ManipleClient ManipleClient;

// The events of a game's latest frames. It belongs to the presentation, so do not roll it back.
typedef struct ManipleHistory ManipleHistory;

// What became of the names that new rules lack.
typedef struct ManipleMigration ManipleMigration;

// A recorded game, as bytes that outlast the program. It holds its own rules.
typedef struct ManipleReplay ManipleReplay;

// The checked contents of a definition file, for worlds, clients and patches.
typedef struct ManipleRules ManipleRules;

// A world's state as bytes that outlast the program.
typedef struct ManipleSave ManipleSave;

// The server of one world. One thread at a time can be inside it.
typedef struct ManipleServer ManipleServer;

// One entity's lasting state, for MANIPLE_REQUEST_RESTORE_STATE.
typedef struct ManipleSnapshot ManipleSnapshot;

// One simulation. One thread at a time can be inside it: a call from another gives
// MANIPLE_ERROR_WORLD_BUSY.
typedef struct ManipleWorld ManipleWorld;

// A MANIPLE_EVENT_ number.
typedef uint32_t ManipleEventKind;

// A MANIPLE_PHASE_ number.
typedef uint32_t ManiplePhase;

// An entity, or 0 for none.
typedef uint64_t ManipleEntity;

// The id of a definition, attribute, tag or parameter. Which of those it is depends on another field.
typedef uint32_t ManipleId;

// The id of an ability.
typedef uint32_t ManipleAbilityId;

// MANIPLE_OK, or a MANIPLE_ERROR_ number.
typedef int32_t ManipleStatus;

// Any event. docs/hosts/c.md lists the fields that each kind sets. The others are 0, or MANIPLE_NONE.
typedef struct ManipleEvent {
  // A MANIPLE_EVENT_ number.
  ManipleEventKind kind;
  // A MANIPLE_PHASE_ number, or MANIPLE_NONE between ticks.
  ManiplePhase phase;
  // The tick, counted from 1.
  uint64_t tick;
  // The number of the queued request that was running, in its phase's queue.
  uint64_t request;
  // The entity that it is about.
  ManipleEntity entity;
  // Who did it.
  ManipleEntity source;
  // The effect instance, flight, lifecycle or death.
  uint64_t handle;
  // A pulse's number, a count of stacks or of dropped follow-ups, an actor, or the owner of a summon that
  // killed. For a move, 1 if it is yours to make.
  uint64_t number;
  // The `source_id` of the request behind a hit or a kill.
  uint64_t source_id;
  // The definition, attribute or tag.
  ManipleId id;
  // The ability behind a hit or a kill.
  ManipleAbilityId ability;
  // MANIPLE_OK, or the error of what failed.
  ManipleStatus status;
  // A MANIPLE_DISPOSITION_, _REMOVAL_, _FLIGHT_, _DEATH_, _END_ or _EVENT_ number, by the kind of event.
  uint32_t detail;
  // A value or count before, or a hit's health.
  float before;
  // The same after, or the seconds that a move takes.
  float after;
  // A hit's final damage.
  float damage;
  // What its target's shield lost.
  float shield_damage;
  // What it aimed at health beyond what was left.
  float overkill;
  // Where a projectile, a zone or a hit's target is, or where an effect lands or a move leads.
  float position[3];
  // Whether a hit was critical.
  bool critical;
  // Whether it killed.
  bool killed;
  // Zeros, so that equal events are equal bytes.
  uint8_t reserved[6];
} ManipleEvent;

// A listener. It returns 0, or passes on the status of a refused call, which is published as
// MANIPLE_EVENT_REACTOR_REFUSED. Any other result, such as -1, stops the world until it is restored. It
// must not throw or jump out.
typedef int32_t (*ManipleListener)(struct ManipleWorld *world,
                                   const struct ManipleEvent *event,
                                   void *user);

// The id of a damage definition.
typedef uint32_t ManipleDamageId;

// The id of a tag.
typedef uint32_t ManipleTagId;

// The id of an effect.
typedef uint32_t ManipleEffectId;

// The hit that a policy or a stage function is asked about.
typedef struct ManiplePolicyQuery {
  // The size of this struct in the library's version.
  uint32_t size;
  // The damage definition.
  ManipleDamageId definition;
  // Who deals the hit, or 0.
  ManipleEntity source;
  // Who would be hit.
  ManipleEntity target;
  // The `source_id` of the request behind it, or 0.
  uint64_t source_id;
  // The ability behind it, or MANIPLE_NONE.
  ManipleAbilityId ability;
  // The tag that is its type, or MANIPLE_NONE.
  ManipleTagId damage_type;
  // The amount that was asked for.
  float amount;
  // How much mitigation it ignores.
  float penetration;
  // The critical roll that it was given, or else 1.
  float crit_roll;
  // The fraction that passes the shield.
  float shield_bypass;
  // The context's source actor, or else the actor that is bound to the source, or 0.
  uint64_t source_actor;
  // The actor that is bound to the target, or 0.
  uint64_t target_actor;
  // The effect behind it, or MANIPLE_NONE.
  ManipleEffectId effect;
  // Whether it was given a critical roll.
  bool roll_given;
  // Zeros.
  uint8_t reserved[3];
} ManiplePolicyQuery;

// A policy, which can only read the world. It returns a MANIPLE_VERDICT_ number, and any other counts as
// MANIPLE_VERDICT_FAIL. It must not throw or jump out.
typedef int32_t (*ManiplePolicy)(struct ManipleWorld *world,
                                 const struct ManiplePolicyQuery *query,
                                 void *user);

// A stage function, which can only read the world. It gets the damage so far in `damage` and what the
// stage's operand came to in `by`, and leaves the damage after the stage in `damage`. It returns 0, and any
// other result stops the world until it is restored. It must not throw or jump out.
typedef int32_t (*ManipleStageFunction)(struct ManipleWorld *world,
                                        const struct ManiplePolicyQuery *query,
                                        float by,
                                        float *damage,
                                        void *user);

// A MANIPLE_CLIENT_STATUS_ number.
typedef uint32_t ManipleClientStatus;

// A MANIPLE_REQUEST_ number.
typedef uint32_t ManipleRequestKind;

// A MANIPLE_OP_ number.
typedef uint32_t ManipleOp;

// An attribute or a parameter, and its value.
typedef struct ManipleValue {
  // The attribute or parameter.
  ManipleId id;
  // Its value.
  float value;
} ManipleValue;

// Any request. Set its `size`, its `kind` and the fields that the kind's number lists. 0 is the
// default of every other field. A field that has a `has_` flag counts if the flag is set or it is not 0.
typedef struct ManipleRequest {
  // The size of this struct.
  uint32_t size;
  // MANIPLE_REQUEST_SPAWN, MANIPLE_REQUEST_DAMAGE and so on.
  ManipleRequestKind kind;
  // An entity, or 0 for none.
  ManipleEntity source;
  // An entity, or 0 for none.
  ManipleEntity target;
  // An effect instance, a flight, an actor other than 0, or a seed.
  uint64_t number;
  // Any number of yours, such as a weapon, which comes back with the hits and kills that follow.
  uint64_t source_id;
  // How many counts of a tag to add. Unless `has_count` is set, 0 stands for the default, which is 1.
  int64_t count;
  // The definition, attribute or tag.
  ManipleId id;
  // A MANIPLE_OP_ number.
  ManipleOp op;
  // The tag that is a hit's type, or 0 for none.
  ManipleTagId damage_type;
  // An amount of damage, or an attribute's operand.
  float value;
  // How much mitigation a hit ignores.
  float penetration;
  // The critical roll. The world rolls for a hit that is given none.
  float roll;
  // The fraction of a hit that passes the shield.
  float shield_bypass;
  // Where to spawn or to move.
  float position[3];
  // Start values, bases or parameters. It may be null if there are none.
  const struct ManipleValue *values;
  // How many.
  size_t value_count;
  // What MANIPLE_REQUEST_RESTORE_STATE restores.
  const struct ManipleSnapshot *snapshot;
  // It must be 0.
  size_t reserved;
  // Set it to 1 when you give a `roll`. Without it, a `roll` of 0 is no roll.
  uint64_t has_roll;
  // The actor that an effect is aimed at, in place of a `target`, or 0.
  uint64_t actor;
  // The actor behind the request, or 0. With no `source`, its entity is the source.
  uint64_t source_actor;
  // Any number of yours about the `impact`, such as a bone or a material.
  uint64_t impact_detail;
  // What stands for the source of a hit, or null.
  const struct ManipleCapturedSource *captured;
  // The point that the request is aimed at.
  float point[3];
  // The way that it is aimed from its source, in place of a point.
  float direction[3];
  // Where it came from.
  float origin[3];
  // Where it struck.
  float impact[3];
  // The surface normal there.
  float impact_normal[3];
  // The ability to credit if none of the engine's is behind the hit, or 0.
  ManipleAbilityId credited_ability;
  // The operand for the seconds that are left on an ability's own cooldown, and until its next charge.
  float cooldown;
  // The operand for the seconds that are left on its shared cooldown.
  float shared_cooldown;
  // The operand for the charges that are left.
  float charges;
  // Set it when you give a `point`, which can be all zeros.
  bool has_point;
  // Set it when you give a `direction`.
  bool has_direction;
  // Set it when you give an `origin`.
  bool has_origin;
  // Set it when you give an `impact`.
  bool has_impact;
  // Set it when you give a `cooldown`, which can be 0.
  bool has_cooldown;
  // Set it when you give a `shared_cooldown`.
  bool has_shared_cooldown;
  // Set it when you give `charges`.
  bool has_charges;
  // Set it to give a `count` of 0.
  bool has_count;
  // They must be 0.
  uint8_t reserved_flags[4];
} ManipleRequest;

// A MANIPLE_CLIENT_EVENT_ number.
typedef uint32_t ManipleClientEventKind;

// An answer, a hit or a kill, as a client learns of it. What it may not see is 0, or MANIPLE_NONE.
typedef struct ManipleClientEvent {
  // Which of the three it is.
  ManipleClientEventKind kind;
  // Of an answer: MANIPLE_OK, or why the request was rejected.
  ManipleStatus status;
  // Of an answer: the request's key.
  uint64_t key;
  // Who was hit or killed.
  ManipleEntity entity;
  // Who did it.
  ManipleEntity source;
  // The owner of a summon that killed.
  ManipleEntity owner;
  // A hit's damage definition.
  ManipleDamageId definition;
  // The tag that is its type.
  ManipleTagId damage_type;
  // The ability behind it.
  ManipleAbilityId ability;
  // The effect behind it.
  ManipleEffectId effect;
  // What health lost.
  float health_damage;
  // What shields lost.
  float shield_damage;
  // Where the entity stood.
  float position[3];
  // Whether the hit was critical.
  bool critical;
  // Whether it killed.
  bool killed;
  // Whether the client may see what health lost.
  bool has_health_damage;
  // Whether it may see what shields lost.
  bool has_shield_damage;
  // Whether it may see where the entity stood.
  bool has_position;
  // Zeros.
  uint8_t reserved[7];
} ManipleClientEvent;

// A length of time, or UINT64_MAX for one with no end.
typedef uint64_t ManipleNanosecondsOrEndless;

// A persistent effect on the ground.
typedef struct ManipleZone {
  // The instance.
  uint64_t handle;
  // Who made it, or 0.
  ManipleEntity source;
  // The time until it ends.
  ManipleNanosecondsOrEndless left_nanoseconds;
  // Its whole length.
  ManipleNanosecondsOrEndless length_nanoseconds;
  // The effect.
  ManipleEffectId effect;
  // Where it is.
  float point[3];
  // The radius of its area.
  float radius;
  // Whether it has an area.
  bool has_radius;
  // Zeros.
  uint8_t reserved[3];
} ManipleZone;

// The id of a projectile.
typedef uint32_t ManipleProjectileId;

// A projectile in flight.
typedef struct ManipleFlight {
  // The flight.
  uint64_t handle;
  // Who launched it, or 0.
  ManipleEntity source;
  // Whom it is aimed at, or 0.
  ManipleEntity target;
  // The projectile.
  ManipleProjectileId projectile;
  // Where it is.
  float position[3];
  // The point that it is aimed at.
  float point[3];
  // Whether it is aimed at a point.
  bool has_point;
  // Zeros.
  uint8_t reserved[3];
} ManipleFlight;

// One hit, as `maniple_queue_hits` takes it. 0 is the default of every field.
typedef struct ManipleHit {
  // An entity, or 0 for none.
  ManipleEntity source;
  // Who is hit.
  ManipleEntity target;
  // The damage definition.
  ManipleDamageId definition;
  // The base damage.
  float amount;
  // How much mitigation is ignored.
  float penetration;
  // The critical roll. The world rolls for a hit that is given none.
  float roll;
  // The fraction that passes the shield.
  float shield_bypass;
  // The tag that is its type, or 0 for none.
  ManipleTagId damage_type;
  // Set it to 1 when you give a `roll`. Without it, a `roll` of 0 is no roll.
  uint64_t has_roll;
} ManipleHit;

// A value of yours that each entity may have. Copy it whole, and do not fill it in yourself.
typedef struct ManipleColumn {
  // Tells which world it is of.
  uint64_t key;
  // Tells which one it is.
  uint32_t place;
  // The bytes of a value.
  uint32_t value_size;
} ManipleColumn;

// One value of yours. Copy it whole, and do not fill it in yourself.
typedef struct ManipleResource {
  // Tells which world it is of.
  uint64_t key;
  // Tells which one it is.
  uint32_t place;
  // The bytes of a value.
  uint32_t value_size;
} ManipleResource;

// A MANIPLE_NAME_ number.
typedef uint32_t ManipleNameKind;

// A MANIPLE_ON_DEATH_ number.
typedef uint32_t ManipleDeathPolicy;

// A MANIPLE_DEATH_ number.
typedef uint32_t ManipleDeathResult;

// A MANIPLE_DISPOSITION_ number.
typedef uint32_t ManipleDisposition;

// What came of a request or a hit. Fields that it has no use for are 0, or MANIPLE_NONE.
typedef struct ManipleOutcome {
  // The entity, effect instance, flight or lifecycle that the request made.
  uint64_t made;
  // Who was hit.
  ManipleEntity target;
  // Who dealt the hit. A captured source may no longer exist.
  ManipleEntity source;
  // The context's source actor, or else the actor that is bound to the source.
  uint64_t source_actor;
  // The actor that is bound to the target.
  uint64_t target_actor;
  // The effect instance behind the hit.
  uint64_t instance;
  // The projectile behind the hit.
  uint64_t flight;
  // The destruction or deactivation that the hit led to.
  uint64_t death_id;
  // The hit's damage definition.
  ManipleDamageId definition;
  // The tag that is its type.
  ManipleTagId damage_type;
  // The ability behind the hit.
  ManipleAbilityId ability;
  // The effect behind the hit, or the one that the request applied.
  ManipleEffectId effect;
  // An attribute's value, a tag's count or a hit's health, before.
  float before;
  // That value, count or health after.
  float after;
  // The amount of damage that was asked for.
  float requested;
  // What the source's power added.
  float power;
  // The critical chance, from 0 to 1.
  float crit_chance;
  // The critical multiplier.
  float crit_multiplier;
  // The damage after power and the critical.
  float pre_mitigation;
  // The mitigation attribute times its scale, before penetration.
  float mitigation;
  // The damage after mitigation and the minimum.
  float final_damage;
  // The shield before the hit.
  float shield_before;
  // The shield after it.
  float shield_after;
  // What the shield lost.
  float shield_damage;
  // What health lost.
  float health_damage;
  // What was aimed at health beyond what was left.
  float overkill;
  // Where the target stood.
  float position[3];
  // What the definition does at a death.
  ManipleDeathPolicy death_policy;
  // What came of that.
  ManipleDeathResult death;
  // What a persistent effect did to its stacks.
  ManipleDisposition disposition;
  // The stacks that it has now.
  uint32_t stacks;
  // Whether the hit was critical.
  bool critical;
  // Whether it killed.
  bool killed;
  // Whether it added the definition's death tag.
  bool death_tag_added;
  // Whether the effect was applied.
  bool applied;
  // Whether the target has a position.
  bool has_position;
  // Whether the effect was a persistent one.
  bool has_disposition;
  // Zeros.
  uint8_t reserved[6];
} ManipleOutcome;

// What was attached to a request, but for its parameters. With nothing attached, all is 0 or MANIPLE_NONE.
typedef struct ManipleContext {
  // The actor behind the request.
  uint64_t source_actor;
  // Your number for its source.
  uint64_t source_id;
  // Your number about its impact.
  uint64_t impact_detail;
  // The point that it was aimed at.
  float point[3];
  // The way that it was aimed.
  float direction[3];
  // Where it came from.
  float origin[3];
  // Where it struck.
  float impact[3];
  // The surface normal there.
  float impact_normal[3];
  // The ability that it credits.
  ManipleAbilityId credited_ability;
  // Whether it has a `point`.
  bool has_point;
  // Whether it has a `direction`.
  bool has_direction;
  // Whether it has an `origin`.
  bool has_origin;
  // Whether it has an `impact`.
  bool has_impact;
  // Zeros.
  uint8_t reserved[4];
} ManipleContext;

// A MANIPLE_STAGE_ number.
typedef uint32_t ManipleStageOp;

// What one damage stage did to a hit.
typedef struct ManipleStage {
  // Its place in its list of stages.
  uint32_t place;
  // The effect that brought it, or MANIPLE_NONE if it is the definition's.
  ManipleEffectId effect;
  // What it does.
  ManipleStageOp op;
  // What its operand came to.
  float by;
  // The damage before it.
  float before;
  // The damage after it.
  float after;
} ManipleStage;

// The id of an attribute.
typedef uint32_t ManipleAttributeId;

// Which entities to take. With all else 0, it takes any.
typedef struct ManipleQuery {
  // The size of this struct.
  uint32_t size;
  // Above 0 for only those whose attribute `team` is `team_value`, and below 0 for those with another.
  int32_t relation;
  // The attribute.
  ManipleAttributeId team;
  // The value.
  float team_value;
  // Tags that an entity must all have. It may be null if there are none.
  const uint32_t *required;
  // How many.
  size_t required_count;
  // Tags of which it must have at least one, unless there are none.
  const uint32_t *required_any;
  // How many.
  size_t required_any_count;
  // Tags of which it must have none.
  const uint32_t *blocked;
  // How many.
  size_t blocked_count;
} ManipleQuery;

// What a pass visits and is lent. It visits the entities that match the query and have all that it names.
typedef struct ManiplePass {
  // The size of this struct.
  uint32_t size;
  // Whether it gets the positions.
  bool reads_positions;
  // Whether it gets them, and they are copied back afterwards.
  bool writes_positions;
  // It must be 0.
  uint16_t reserved;
  // Which entities to visit, or null for any.
  const struct ManipleQuery *query;
  // The attributes that it reads. It may be null if there are none.
  const uint32_t *attributes;
  // How many: at most 16.
  size_t attribute_count;
  // The columns that it gets. It may be null if there are none.
  const struct ManipleColumn *columns;
  // How many: at most 16.
  size_t column_count;
  // How many of those, from the first on, are copied back afterwards.
  size_t written_count;
} ManiplePass;

// From 1 to 256 entities of a pass, in handle order. Each array has a value for each of them, and all is valid
// until the pass's function returns.
typedef struct ManipleChunk {
  // The size of this struct in the library's version.
  uint32_t size;
  // How many entities it has.
  uint32_t count;
  // The world as the pass began, for reading other entities. The world's own pointer is busy.
  const struct ManipleWorld *view;
  // Three floats for each entity, if the pass gets the positions.
  float *positions;
  // An array for each of the pass's attributes.
  const float *const *attributes;
  // An array for each of the pass's columns.
  void *const *columns;
  // The library's.
  const void *inside;
} ManipleChunk;

// The function of a pass. It is called for many chunks at once, on the library's threads. It returns 0, and
// any other result stops the world until it is restored. It must not throw or jump out.
typedef int32_t (*ManiplePassFunction)(const struct ManipleChunk *chunk, void *user);

// What came of one thing that a pass asked for.
typedef struct ManipleReceipt {
  // On whose behalf it was asked for.
  ManipleEntity entity;
  // A queued request's number in its queue, or what a request that was run has made.
  uint64_t number;
  // Its place among that entity's requests.
  uint32_t emission;
  // MANIPLE_OK, or why it was refused.
  ManipleStatus status;
} ManipleReceipt;

// One change to an attribute, with its operand worked out.
typedef struct ManipleChange {
  // The attribute.
  ManipleAttributeId attribute;
  // How the value is used.
  ManipleOp op;
  // The operand.
  float value;
} ManipleChange;

// An instant effect for you to apply to your own state. Its arrays are valid until the receiver returns.
typedef struct ManipleReceivedEffect {
  // The size of this struct in the library's version.
  uint32_t size;
  // The effect.
  ManipleEffectId effect;
  // Whom it is aimed at.
  uint64_t actor;
  // Who applies it, or 0.
  ManipleEntity source;
  // Its changes, in order.
  const struct ManipleChange *changes;
  // How many.
  size_t change_count;
  // Tags that lose one count.
  const uint32_t *removed_tags;
  // How many.
  size_t removed_tag_count;
  // Tags that gain one count.
  const uint32_t *added_tags;
  // How many.
  size_t added_tag_count;
  // The damage definition of its hit, or MANIPLE_NONE if it has no hit.
  ManipleDamageId definition;
  // The tag that is the hit's type, or MANIPLE_NONE.
  ManipleTagId damage_type;
  // The base damage.
  float amount;
  // How much mitigation it ignores.
  float penetration;
  // The fraction that passes a shield.
  float shield_bypass;
  // The critical roll.
  float crit_roll;
  // What the source's power adds.
  float power;
  // The source's critical chance.
  float crit_chance;
  // Its critical multiplier.
  float crit_multiplier;
  // Zero.
  uint32_t reserved;
} ManipleReceivedEffect;

// The receiver, which can only read the world. It returns 0 if it has applied the effect, and
// MANIPLE_ERROR_RECEIVER_REJECTED or another refusal if not. Any other result, such as -1, stops the world
// until it is restored. It must not throw or jump out.
typedef int32_t (*ManipleReceiver)(struct ManipleWorld *world,
                                   const struct ManipleReceivedEffect *effect,
                                   void *user);

// How a replay played. `maniple_last_report` has a divergence or a failure in words.
typedef struct ManiplePlayback {
  // How many ticks were played.
  uint64_t ticks;
  // The first tick whose state was not the recorded one.
  uint64_t divergence;
  // Whether there was one.
  bool has_divergence;
  // Whether the recorded game ended in a failure of host code.
  bool failed;
  // Whether the recording ran out of room before the game ended.
  bool cut_short;
  // Zeros.
  uint8_t reserved[5];
} ManiplePlayback;

// What a patch did. `maniple_last_report` has it in words, with the names.
typedef struct ManiplePatchReport {
  // How many names are new.
  uint64_t added;
  // How many stand for something else now.
  uint64_t changed;
  // How many are gone.
  uint64_t removed;
  // How many entities followed their template.
  uint64_t entities_updated;
  // How many endless instances followed their effect.
  uint64_t effects_updated;
  // How many could not, and keep their old version.
  uint64_t effects_left;
  // How many things went with what the migration dropped.
  uint64_t dropped;
} ManiplePatchReport;

// A MANIPLE_SHAPE_ number.
typedef uint32_t ManipleShape;

// A region, and which entities in it to select. With all else 0, it is a sphere that takes any.
typedef struct ManipleSelector {
  // The size of this struct.
  uint32_t size;
  // A MANIPLE_SHAPE_ number.
  ManipleShape shape;
  // An entity to leave out, or 0.
  ManipleEntity except;
  // The centre, or a cone's apex.
  float centre[3];
  // A cone's axis, or a box's edges.
  float vector[3];
  // The radius of a sphere or a cone. It may be infinite.
  float radius;
  // A cone's whole opening, in degrees.
  float angle;
  // Tags that an entity must all have. It may be null if there are none.
  const uint32_t *required;
  // How many.
  size_t required_count;
  // Tags of which it must have at least one, unless there are none.
  const uint32_t *required_any;
  // How many.
  size_t required_any_count;
  // Tags of which it must have none.
  const uint32_t *blocked;
  // How many.
  size_t blocked_count;
  // Above 0 for only those whose attribute `team` is `team_value`, and below 0 for those with another.
  int32_t relation;
  // The attribute.
  ManipleAttributeId team;
  // The value.
  float team_value;
  // It must be 0.
  uint32_t reserved;
} ManipleSelector;

// A server's limits. 0 stands for the default of each.
typedef struct ManipleServerSettings {
  // The size of this struct.
  uint32_t size;
  // The most bytes in a packet, from 600 to 1,400. It is 1,200 by default.
  uint32_t packet_bytes;
  // The most packets that one client is sent in an update, from 4 to 64. It is 32 by default.
  uint32_t packets_per_update;
  // How many requests a client may make for each second of the world's time: 30 by default.
  uint32_t requests_per_second;
  // How many requests a client that has been quiet may make at once: 32 by default.
  uint32_t request_burst;
  // The most clients that are connected at once: 1,024 by default.
  uint32_t clients;
} ManipleServerSettings;

// A MANIPLE_REGION_ number.
typedef uint32_t ManipleRegion;

// What a client sees besides the entities that it owns. With all else 0, it is nothing.
typedef struct ManipleInterest {
  // The size of this struct.
  uint32_t size;
  // The kind of region in which it sees all.
  ManipleRegion region;
  // The entity at the centre of MANIPLE_REGION_AROUND.
  ManipleEntity around;
  // The centre of MANIPLE_REGION_SPHERE.
  float centre[3];
  // The radius of either.
  float radius;
  // Entities that it sees wherever they are. It may be null if there are none.
  const uint64_t *entities;
  // How many.
  size_t entity_count;
} ManipleInterest;

// A MANIPLE_VISIBILITY_ number.
typedef uint32_t ManipleVisibility;

// Takes one packet for a client. The bytes are valid until it returns. It must not throw or jump out.
typedef void (*ManipleSender)(uint64_t client, const uint8_t *bytes, size_t count, void *user);

// A length of time.
typedef uint64_t ManipleNanoseconds;

// A world's clock, and how much it holds.
typedef struct ManipleCensus {
  // How many ticks it has run.
  uint64_t ticks;
  // The sum of their lengths.
  ManipleNanoseconds elapsed_nanoseconds;
  // The seed of its dice.
  uint64_t seed;
  // How many entities it has.
  uint64_t entities;
  // How many effect instances they have.
  uint64_t effects;
  // How many projectiles are in flight.
  uint64_t flights;
} ManipleCensus;

// How a tick's work was done.
typedef struct ManipleTickReport {
  // The tick, counted from 1.
  uint64_t tick;
  // How many operations were planned ahead, in batches.
  uint64_t planned_ahead;
  // How many of those plans no longer held at their turn.
  uint64_t planned_again;
  // How many operations were refused.
  uint64_t refused;
} ManipleTickReport;

// What an activation would do.
typedef struct ManiplePreview {
  // How long its cast would take.
  ManipleNanoseconds cast_time_nanoseconds;
  // The longer of the two cooldowns that it would start.
  ManipleNanoseconds cooldown_nanoseconds;
  // MANIPLE_OK, or why it would be refused. `maniple_last_report` has that in words.
  ManipleStatus refusal;
  // Its range.
  float range;
  // The least damage that its target would take in all.
  float least_damage;
  // The mean of that damage.
  float mean_damage;
  // The greatest damage.
  float greatest_damage;
  // Whether it has a range.
  bool has_range;
  // Whether the damage could be worked out.
  bool damage_known;
  // Zeros.
  uint8_t reserved[2];
} ManiplePreview;

// What a formula can come to.
typedef struct ManipleEstimate {
  // Its least value.
  float least;
  // Its mean.
  float mean;
  // Its greatest value.
  float greatest;
} ManipleEstimate;

// How an attribute's value comes about, but for its modifiers.
typedef struct ManipleBreakdown {
  // Its value without modifiers.
  float base;
  // Its value.
  float value;
  // Its lower bound.
  float min;
  // Its upper bound at this moment.
  float max;
  // Whether it has a lower bound.
  bool has_min;
  // Whether it has an upper bound.
  bool has_max;
  // Zeros.
  uint8_t reserved[2];
} ManipleBreakdown;

// A MANIPLE_MODIFIER_ number.
typedef uint32_t ManipleModifierOp;

// A MANIPLE_STANDING_ number.
typedef uint32_t ManipleModifierStanding;

// One modifier on an attribute.
typedef struct ManipleModifier {
  // The instance that it belongs to.
  uint64_t handle;
  // The source of that instance's latest application, or 0.
  ManipleEntity source;
  // The effect.
  ManipleEffectId effect;
  // The instance's stacks.
  uint32_t stacks;
  // How the magnitude is used.
  ManipleModifierOp op;
  // Whether it is part of the value.
  ManipleModifierStanding standing;
  // Its magnitude.
  float magnitude;
  // Whether that is known.
  bool has_magnitude;
  // Zeros.
  uint8_t reserved[3];
} ManipleModifier;

// An ability that an entity has.
typedef struct ManipleAbility {
  // The longer wait of its own and its shared cooldown.
  ManipleNanoseconds cooldown_nanoseconds;
  // The time until the next charge returns, or 0 if none is spent.
  ManipleNanoseconds recharge_nanoseconds;
  // The cast or channel of it that runs, or 0.
  uint64_t lifecycle;
  // The ability.
  ManipleAbilityId id;
  // The charges that are left, or MANIPLE_NONE if it has no charges.
  uint32_t charges;
  // The whole length of the cooldown that is running.
  ManipleNanoseconds cooldown_length_nanoseconds;
  // The whole time that the next charge takes, or 0.
  ManipleNanoseconds recharge_length_nanoseconds;
} ManipleAbility;

// An instance of a persistent effect.
typedef struct ManipleEffect {
  // The instance.
  uint64_t handle;
  // The source of its latest application, or 0.
  ManipleEntity source;
  // The time until it ends, or UINT64_MAX if it never does.
  ManipleNanosecondsOrEndless nanoseconds_left;
  // The effect.
  ManipleEffectId id;
  // Its stacks.
  uint32_t stacks;
  // Whether a tag has put it out of action.
  bool suspended;
  // Zeros.
  uint8_t reserved[7];
  // Its whole length, or UINT64_MAX if it never ends.
  ManipleNanosecondsOrEndless length_nanoseconds;
  // What is left of its shield.
  float shield;
  // Whether it has a shield.
  bool has_shield;
  // Whether it ends in the phase that is running.
  bool expiring;
  // Zeros.
  uint8_t reserved_flags[2];
} ManipleEffect;

// The id of a template.
typedef uint32_t ManipleTemplateId;

// A MANIPLE_CAST_ number.
typedef uint32_t ManipleCastStage;

// All that there is one of for an entity.
typedef struct ManipleUnit {
  // The entity that summoned and owns it, or 0.
  ManipleEntity owner;
  // The actor that is bound to it, or 0.
  uint64_t actor;
  // The time until a summon is destroyed, or UINT64_MAX if it has no lifetime.
  ManipleNanosecondsOrEndless lifetime_nanoseconds;
  // The time until its forced move ends, or 0.
  ManipleNanoseconds move_left_nanoseconds;
  // Its cast or channel, or 0.
  uint64_t lifecycle;
  // The target of that, or 0.
  ManipleEntity cast_target;
  // The time until that stage ends.
  ManipleNanoseconds cast_left_nanoseconds;
  // The whole length of that stage.
  ManipleNanoseconds cast_length_nanoseconds;
  // How often its channel has pulsed.
  uint64_t pulses;
  // What it was made from.
  ManipleTemplateId template_id;
  // The ability of its cast or channel, or MANIPLE_NONE.
  ManipleAbilityId cast_ability;
  // Whether it is casting or channelling that.
  ManipleCastStage cast_stage;
  // Its size.
  float radius;
  // The value of the attribute that is its life.
  float life;
  // Where it is.
  float position[3];
  // Where its forced move leads.
  float move_goal[3];
  // The point that its cast is aimed at.
  float cast_point[3];
  // Whether it is dead.
  bool dead;
  // Whether it is in the death queue.
  bool awaiting_destruction;
  // Whether it has a life.
  bool has_life;
  // Whether it has a position.
  bool has_position;
  // Whether a forced move is under way.
  bool has_move_goal;
  // Whether it has a cast that is aimed at a point.
  bool has_cast_point;
  // Whether it has a cast or a channel.
  bool has_cast_stage;
  // Zero.
  uint8_t reserved[1];
} ManipleUnit;

// A tag that an entity has.
typedef struct ManipleTagCount {
  // The tag.
  ManipleTagId tag;
  // How many counts of it.
  uint32_t count;
} ManipleTagCount;

// A MANIPLE_REMOVAL_ number.
typedef uint32_t ManipleRemovalReason;

// A MANIPLE_FLIGHT_ number.
typedef uint32_t ManipleFlightResult;

// A MANIPLE_END_ number.
typedef uint32_t ManipleEndReason;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Whether a listener or the receiver can return `status` as a refusal, which does not stop the world.
bool maniple_is_refusal(int32_t status);

// Calls `listener` with each event whose bit, `1ull << MANIPLE_EVENT_...`, is in `kinds`. If it `reacts`, it may apply and queue
// requests, and otherwise it can only read. `id` gets a number for `maniple_remove_listener`.
int32_t maniple_listen(struct ManipleWorld *world,
                       uint64_t kinds,
                       bool reacts,
                       ManipleListener listener,
                       void *user,
                       uint64_t *id);

// Removes a listener.
int32_t maniple_remove_listener(struct ManipleWorld *world, uint64_t id);

// Adds a policy that every hit must pass. A denial's message has `name` and `reason`.
int32_t maniple_register_policy(struct ManipleWorld *world,
                                const char *name,
                                const char *reason,
                                ManiplePolicy policy,
                                void *user);

// Removes a policy.
int32_t maniple_unregister_policy(struct ManipleWorld *world, const char *name);

// Registers the function that damage stages with the op `host` and this `name` call, in place of any earlier one.
int32_t maniple_register_stage(struct ManipleWorld *world,
                               const char *name,
                               ManipleStageFunction stage,
                               void *user);

// Removes a stage function.
int32_t maniple_unregister_stage(struct ManipleWorld *world, const char *name);

// Makes a client that has yet to connect. Its rules need the fingerprint of the server's, and it does not need
// them afterwards.
int32_t maniple_client_new(const struct ManipleRules *rules,
                           struct ManipleClient **client);

// Frees a client and its view, unless it is busy. It may be null.
int32_t maniple_client_free(struct ManipleClient *client);

// Gives the replica, with the client's predictions, for every function that only reads a world. Any other gives
// MANIPLE_ERROR_WORLD_BUSY. The pointer is valid until the client is freed. Get a client's ids from it.
int32_t maniple_client_view(const struct ManipleClient *client,
                            const struct ManipleWorld **view);

// Finds where the client stands with its server.
int32_t maniple_client_status(const struct ManipleClient *client, ManipleClientStatus *status);

// Gives the error that says why the client was refused, or MANIPLE_OK if it was not.
int32_t maniple_client_refusal(const struct ManipleClient *client);

// Gives the packet to send to the server, which is valid until the client's next call. Call it at least as often
// as updates come. A client that was refused gives the error that says why.
int32_t maniple_client_send(struct ManipleClient *client,
                            const uint8_t **bytes,
                            size_t *count);

// Takes one packet of `count` bytes from the server. An error is no reason to stop.
int32_t maniple_client_receive(struct ManipleClient *client, const uint8_t *bytes, size_t count);

// Moves the replica's clock on, so that times left count down between updates.
int32_t maniple_client_advance(struct ManipleClient *client, uint64_t nanoseconds);

// Asks the server for a MANIPLE_REQUEST_ACTIVATE or MANIPLE_REQUEST_CANCEL request, and predicts it. An activation
// has one aim at most, and no roll or context. `key` may be null, or gets the key of its answer.
int32_t maniple_client_request(struct ManipleClient *client,
                               const struct ManipleRequest *request,
                               uint64_t *key);

// Fills `entities` with those that the client owns, in handle order. `count` gets how many there are.
int32_t maniple_client_owned(const struct ManipleClient *client,
                             uint64_t *entities,
                             size_t capacity,
                             size_t *count);

// Moves the client's events, in order, to an array of structs of `size` bytes. `count` gets how many there are, also
// if they do not fit, and then they stay.
int32_t maniple_client_drain_events(struct ManipleClient *client,
                                    struct ManipleClientEvent *events,
                                    size_t capacity,
                                    size_t size,
                                    size_t *count);

// Logs the kinds of event whose bit, `1ull << MANIPLE_EVENT_...`, is in `kinds`, up to `capacity` events.
int32_t maniple_log_events(struct ManipleWorld *world,
                           uint64_t kinds,
                           size_t capacity);

// Moves all logged events, in order, to an array of structs of `size` bytes. `count` gets how many
// there are, also if they do not fit, and then they stay in the log.
int32_t maniple_drain_events(struct ManipleWorld *world,
                             struct ManipleEvent *events,
                             size_t capacity,
                             size_t size,
                             size_t *count);

// Empties the log.
int32_t maniple_clear_events(struct ManipleWorld *world);

// How many events a full log has dropped in the world's life. A callback cannot ask.
int32_t maniple_dropped_events(const struct ManipleWorld *world, uint64_t *count);

// Fills an array of structs of `size` bytes with the zones. `count` gets how many there are.
int32_t maniple_zones(const struct ManipleWorld *world,
                      struct ManipleZone *zones,
                      size_t capacity,
                      size_t size,
                      size_t *count);

// Fills an array of structs of `size` bytes with the projectiles in flight. `count` gets how many there are.
int32_t maniple_flights(const struct ManipleWorld *world,
                        struct ManipleFlight *flights,
                        size_t capacity,
                        size_t size,
                        size_t *count);

// Makes a history for a game that plays at most its last `depth` frames again.
struct ManipleHistory *maniple_history_new(uint64_t depth);

// Frees a history. It may be null.
void maniple_history_free(struct ManipleHistory *history);

// Drains the world's log as one playing of `frame`, and compares that with the playing before it.
int32_t maniple_history_record(struct ManipleHistory *history,
                               struct ManipleWorld *world,
                               uint64_t frame);

// Fills an array of structs of `size` bytes with the events that are new in the last playing. With `undone`,
// it gives those that the playing before had and this one lacks. `count` gets how many there are.
int32_t maniple_history_events(const struct ManipleHistory *history,
                               bool undone,
                               struct ManipleEvent *events,
                               size_t capacity,
                               size_t size,
                               size_t *count);

// Fills `count` hits of `size` bytes each with zeros. Set at least their `target`, `definition`
// and `amount`.
int32_t maniple_hits(struct ManipleHit *hits, size_t count, size_t size);

// Queues `count` hits of `size` bytes each, up to the first that is refused. This is the fastest way.
int32_t maniple_queue_hits(struct ManipleWorld *world,
                           const struct ManipleHit *hits,
                           size_t count,
                           size_t size,
                           size_t *done);

// Registers a column whose values have `size` bytes, from 1 to 1,024, or finds the one with this name. The bytes
// are hashed and saved as they are, so a value must have no padding and no pointer.
int32_t maniple_register_column(struct ManipleWorld *world,
                                const char *name,
                                size_t size,
                                struct ManipleColumn *column);

// Sets the values of `count` entities, which lie side by side in `values`. An entity that lacks the column gains
// it. If an entity is stale, none is set.
int32_t maniple_set_column(struct ManipleWorld *world,
                           struct ManipleColumn column,
                           const uint64_t *entities,
                           size_t count,
                           const void *values);

// Takes a column from an entity.
int32_t maniple_unset_column(struct ManipleWorld *world,
                             struct ManipleColumn column,
                             ManipleEntity target);

// Reads the values of `count` entities into `values`, side by side. `found` gets whether each has one, and the
// value of one that has none is zeros. If `found` is null, such an entity gives an error.
int32_t maniple_read_column(const struct ManipleWorld *world,
                            struct ManipleColumn column,
                            const uint64_t *entities,
                            size_t count,
                            void *values,
                            bool *found);

// Registers a resource with the `size` bytes at `initial`, or finds the one with this name, which keeps its value.
int32_t maniple_register_resource(struct ManipleWorld *world,
                                  const char *name,
                                  const void *initial,
                                  size_t size,
                                  struct ManipleResource *resource);

// Sets a resource.
int32_t maniple_set_resource(struct ManipleWorld *world,
                             struct ManipleResource resource,
                             const void *value);

// Reads a resource.
int32_t maniple_read_resource(const struct ManipleWorld *world,
                              struct ManipleResource resource,
                              void *value);

// The message of this thread's last error, or "". It is valid until the thread's next error, and is cut
// after 4,095 bytes.
const char *maniple_last_error(void);

// What this thread's last patch, load with a migration, preview, diff or playback found, in words. It is
// valid until the thread's next such call, and is cut after 4,095 bytes.
const char *maniple_last_report(void);

// Finds the id of a name, which is never 0. `kind` is a MANIPLE_NAME_ number.
int32_t maniple_id(const struct ManipleWorld *world,
                   ManipleNameKind kind,
                   const char *name,
                   uint32_t *id);

// Copies the name of an id, with its 0. `count` gets how many bytes that is: at most 257.
int32_t maniple_name(const struct ManipleWorld *world,
                     ManipleNameKind kind,
                     uint32_t id,
                     char *name,
                     size_t capacity,
                     size_t *count);

// Fills `ids` with every id of a kind that is in use. `count` gets how many there are.
int32_t maniple_ids(const struct ManipleWorld *world,
                    ManipleNameKind kind,
                    uint32_t *ids,
                    size_t capacity,
                    size_t *count);

// In a listener: fills a struct of `size` bytes with the outcome of the hit or of the completed request that
// it was called for. For any other event it gives MANIPLE_ERROR_NOT_FOUND.
int32_t maniple_current_outcome(const struct ManipleWorld *world,
                                struct ManipleOutcome *outcome,
                                size_t size);

// In a callback: fills a struct of `size` bytes with the context behind the hit, kill, cast or effect that it
// was called for.
int32_t maniple_current_context(const struct ManipleWorld *world,
                                struct ManipleContext *context,
                                size_t size);

// In a callback: fills `values` with that context's parameters. `count` gets how many there are.
int32_t maniple_current_params(const struct ManipleWorld *world,
                               struct ManipleValue *values,
                               size_t capacity,
                               size_t *count);

// Sets whether hits list what each stage did. That takes an allocation for each hit, so at first they do not.
int32_t maniple_set_stage_listing(struct ManipleWorld *world,
                                  bool listed);

// In a listener: fills an array of structs of `size` bytes with the stages of the hit that it was called for.
// `count` gets how many there are.
int32_t maniple_current_stages(const struct ManipleWorld *world,
                               struct ManipleStage *stages,
                               size_t capacity,
                               size_t size,
                               size_t *count);

// As `maniple_drain_events`, but it also fills an outcome and a context for each event, at the same place of
// their arrays. Each array has room for `capacity` structs of the size that follows it.
int32_t maniple_drain_details(struct ManipleWorld *world,
                              struct ManipleEvent *events,
                              size_t event_size,
                              struct ManipleOutcome *outcomes,
                              size_t outcome_size,
                              struct ManipleContext *contexts,
                              size_t context_size,
                              size_t capacity,
                              size_t *count);

// Calls `function` for each chunk of a pass. Then what it has written is copied into the world, and its requests
// are carried out, chunk by chunk. A refused request or a position that is not finite does not stop the pass:
// `refused` may be null, or gets how many there were.
int32_t maniple_calculate(struct ManipleWorld *world,
                          const struct ManiplePass *pass,
                          ManiplePassFunction function,
                          void *user,
                          size_t *refused);

// Fills `entities` with the handles in `count` rows of the chunk, from the row `first` on.
int32_t maniple_chunk_entities(const struct ManipleChunk *chunk,
                               size_t first,
                               size_t count,
                               uint64_t *entities);

// Asks for a request on behalf of the entity in `row`. After the pass it is queued, or else run at once. Call this
// only on the thread that was given the chunk.
int32_t maniple_chunk_submit(const struct ManipleChunk *chunk,
                             size_t row,
                             const struct ManipleRequest *request,
                             bool queued);

// Fills an array of structs of `size` bytes with the receipts of the last pass: first those of what was refused,
// then of what was run, then of what was queued. `count` gets how many there are.
int32_t maniple_receipts(const struct ManipleWorld *world,
                         struct ManipleReceipt *receipts,
                         size_t capacity,
                         size_t size,
                         size_t *count);

// The checksum that peers compare: a hash of the world's state and rules, which is the same on every
// platform and from every language.
int32_t maniple_state_hash(const struct ManipleWorld *world,
                           uint64_t *hash);

// Finds whether two worlds' states differ. If so, `maniple_last_report` names the first difference.
int32_t maniple_diff(const struct ManipleWorld *world,
                     const struct ManipleWorld *other,
                     bool *differs);

// The hash of the world's rules alone. Peers compare it to learn that they play the same game.
int32_t maniple_fingerprint(const struct ManipleWorld *world, uint64_t *fingerprint);

// Makes an empty checkpoint.
struct ManipleCheckpoint *maniple_checkpoint_new(void);

// Frees a checkpoint. It may be null.
void maniple_checkpoint_free(struct ManipleCheckpoint *checkpoint);

// Copies the world's state into a checkpoint.
int32_t maniple_checkpoint(const struct ManipleWorld *world, struct ManipleCheckpoint *checkpoint);

// Takes on the state in a checkpoint. Listeners, policies and the log stay as they are.
int32_t maniple_restore(struct ManipleWorld *world, const struct ManipleCheckpoint *checkpoint);

// Makes a save of the world.
int32_t maniple_save(const struct ManipleWorld *world, struct ManipleSave **save);

// The bytes of a save, which are valid until it is freed.
int32_t maniple_save_bytes(const struct ManipleSave *save, const uint8_t **bytes, size_t *count);

// Writes a save to a file, which it replaces whole or not at all.
int32_t maniple_save_write(const struct ManipleSave *save, const char *path);

// Frees a save. It may be null.
void maniple_save_free(struct ManipleSave *save);

// Takes on the state in the bytes of a save. If they are bad, the world stays as it was.
int32_t maniple_load(struct ManipleWorld *world, const uint8_t *bytes, size_t count);

// Takes on the state in a file of a save.
int32_t maniple_load_file(struct ManipleWorld *world, const char *path);

// Makes a snapshot of one entity's attributes, tags, abilities and cooldowns.
int32_t maniple_snapshot(const struct ManipleWorld *world,
                         uint64_t target,
                         struct ManipleSnapshot **snapshot);

// Frees a snapshot, which a queued request may still use. It may be null.
void maniple_snapshot_free(struct ManipleSnapshot *snapshot);

// Fills `entities` with every living entity, in handle order. `count` gets how many there are.
int32_t maniple_entities(const struct ManipleWorld *world,
                         uint64_t *entities,
                         size_t capacity,
                         size_t *count);

// Reads an attribute of `count` entities. One that is stale or lacks it gives NaN, which no value is.
int32_t maniple_read_attribute(const struct ManipleWorld *world,
                               uint32_t attribute,
                               const uint64_t *entities,
                               size_t count,
                               float *values);

// Reads the positions of `count` entities, as three floats for each. One that has none gives NaN.
int32_t maniple_read_positions(const struct ManipleWorld *world,
                               const uint64_t *entities,
                               size_t count,
                               float *values);

// Reads whether each of `count` entities lives and matches a tag. With 0 or MANIPLE_NONE, only whether it lives.
int32_t maniple_read_tag(const struct ManipleWorld *world,
                         uint32_t tag,
                         const uint64_t *entities,
                         size_t count,
                         bool *values);

// Moves `count` entities to `positions`, which has three floats for each. It moves all of them or none.
int32_t maniple_set_positions(struct ManipleWorld *world,
                              const uint64_t *entities,
                              size_t count,
                              const float *positions);

// Sets the receiver, in place of any earlier one.
int32_t maniple_set_receiver(struct ManipleWorld *world, ManipleReceiver receiver, void *user);

// Removes the receiver.
int32_t maniple_remove_receiver(struct ManipleWorld *world);

// Records from now on: the state, every call that changes it, and what your callbacks do.
int32_t maniple_start_recording(struct ManipleWorld *world);

// Sets how many bytes a recording can take. One that would pass that is cut short.
int32_t maniple_set_recording_capacity(struct ManipleWorld *world, uint64_t bytes);

// Stops recording, and makes a replay of all that was recorded.
int32_t maniple_finish_recording(struct ManipleWorld *world, struct ManipleReplay **replay);

// Makes a replay from a copy of `count` bytes.
int32_t maniple_replay_from_bytes(const uint8_t *bytes,
                                  size_t count,
                                  struct ManipleReplay **replay);

// Reads a replay from a file.
int32_t maniple_replay_from_file(const char *path, struct ManipleReplay **replay);

// The bytes of a replay, which are valid until it is freed.
int32_t maniple_replay_bytes(const struct ManipleReplay *replay,
                             const uint8_t **bytes,
                             size_t *count);

// Writes a replay to a file, which it replaces whole or not at all.
int32_t maniple_replay_write(const struct ManipleReplay *replay, const char *path);

// Frees a replay. It may be null.
void maniple_replay_free(struct ManipleReplay *replay);

// Plays a replay to its end, and fills a struct of `size` bytes. `world` may be null, or gets a new world
// in the last state. A replay stores no rate, so that world has the default one.
int32_t maniple_replay_play(const struct ManipleReplay *replay,
                            struct ManiplePlayback *playback,
                            size_t size,
                            struct ManipleWorld **world);

// Fills `request` with `kind`, zeros and `size`, which is the size of the struct.
int32_t maniple_request(struct ManipleRequest *request, size_t size, ManipleRequestKind kind);

// Runs a request now. `result` may be null, or gets what it made: an entity, an effect instance, a
// flight or a lifecycle, and otherwise 0.
int32_t maniple_apply(struct ManipleWorld *world,
                      const struct ManipleRequest *request,
                      uint64_t *result);

// Runs a request now, and fills a struct of `size` bytes with all that came of it.
int32_t maniple_apply_for_outcome(struct ManipleWorld *world,
                                  const struct ManipleRequest *request,
                                  struct ManipleOutcome *outcome,
                                  size_t size);

// Queues a request for its phase. `id` may be null, or gets its number in its queue.
int32_t maniple_queue(struct ManipleWorld *world,
                      const struct ManipleRequest *request,
                      uint64_t *id);

// Runs or queues `count` requests of `size` bytes each, in order, up to the first that is refused.
// `done` gets how many came before that one.
int32_t maniple_submit(struct ManipleWorld *world,
                       const struct ManipleRequest *requests,
                       size_t count,
                       size_t size,
                       bool queued,
                       size_t *done);

// Runs a MANIPLE_REQUEST_SPAWN request `count` times, or not at all if there is no room for all.
int32_t maniple_spawn_many(struct ManipleWorld *world,
                           const struct ManipleRequest *request,
                           size_t count,
                           uint64_t *entities);

// Captures what a damage definition reads of `source` now, for the `captured` of later requests.
int32_t maniple_capture_source(const struct ManipleWorld *world,
                               ManipleDamageId definition,
                               ManipleEntity source,
                               struct ManipleCapturedSource **captured);

// Frees a captured source, which a queued request may still use. It may be null.
void maniple_captured_source_free(struct ManipleCapturedSource *captured);

// Reads and checks a TOML or JSON file.
int32_t maniple_rules_from_file(const char *path, struct ManipleRules **rules);

// Checks rules in text, which is TOML unless `json` is set.
int32_t maniple_rules_from_text(const char *definitions, bool json, struct ManipleRules **rules);

// Frees rules. It may be null.
void maniple_rules_free(struct ManipleRules *rules);

// Makes a migration that renames and drops nothing.
struct ManipleMigration *maniple_migration_new(void);

// Frees a migration. It may be null.
void maniple_migration_free(struct ManipleMigration *migration);

// Says that what was called `old_name` is now called `new_name`.
int32_t maniple_migration_rename(struct ManipleMigration *migration,
                                 ManipleNameKind kind,
                                 const char *old_name,
                                 const char *new_name);

// Says that what was called `name` goes, with all that cannot run without it.
int32_t maniple_migration_drop(struct ManipleMigration *migration,
                               ManipleNameKind kind,
                               const char *name);

// Sets whether the living and their endless effects follow the new rules, as they do at first.
int32_t maniple_migration_set_following(struct ManipleMigration *migration, bool follows);

// Gives a running world new definitions, whole or not at all. Its policies and its rate stay.
// `migration` may be null. So may `report`, which is otherwise a struct of `size` bytes.
int32_t maniple_patch(struct ManipleWorld *world,
                      const struct ManipleRules *rules,
                      const struct ManipleMigration *migration,
                      struct ManiplePatchReport *report,
                      size_t size);

// Takes on the state in the `count` bytes of a save that was made under other rules. `migration` and
// `report` are as for `maniple_patch`.
int32_t maniple_load_with(struct ManipleWorld *world,
                          const uint8_t *bytes,
                          size_t count,
                          const struct ManipleMigration *migration,
                          struct ManiplePatchReport *report,
                          size_t size);

// Fills `entities` with those that match a query, in handle order. `count` gets how many there are.
int32_t maniple_query(const struct ManipleWorld *world,
                      const struct ManipleQuery *query,
                      uint64_t *entities,
                      size_t capacity,
                      size_t *count);

// Fills `entities` with the nearest `capacity` that a selector finds, by distance and then by handle.
// `count` gets how many it filled.
int32_t maniple_select(const struct ManipleWorld *world,
                       const struct ManipleSelector *selector,
                       uint64_t *entities,
                       size_t capacity,
                       size_t *count);

// Builds the index of positions now, on all threads, if the next selection would have to build it on one. Call
// it between moving many entities and selecting. It changes no result.
int32_t maniple_index_positions(struct ManipleWorld *world);

// Makes a server with no client. `settings` may be null for the defaults. The world must log
// MANIPLE_SERVER_EVENTS.
int32_t maniple_server_new(const struct ManipleServerSettings *settings,
                           struct ManipleServer **server);

// Frees a server, unless it is busy. It may be null.
int32_t maniple_server_free(struct ManipleServer *server);

// Awaits the handshake of a connection that your transport has accepted. A client that is already connected keeps
// its entities and its interest, and its session ends.
int32_t maniple_server_connect(struct ManipleServer *server,
                               uint64_t client);

// Forgets a client. Its entities stay in the world, with no owner.
int32_t maniple_server_disconnect(struct ManipleServer *server, uint64_t client);

// Finds whether a client has passed the handshake, and its session has not ended.
int32_t maniple_server_is_playing(const struct ManipleServer *server,
                                  uint64_t client,
                                  bool *playing);

// Gives an entity to a client, which then always sees it and can ask for its abilities.
int32_t maniple_server_set_owner(struct ManipleServer *server,
                                 ManipleEntity target,
                                 uint64_t client);

// Takes an entity from the client that owns it, if any.
int32_t maniple_server_unset_owner(struct ManipleServer *server, ManipleEntity target);

// Says what a client sees from the next update on.
int32_t maniple_server_set_interest(struct ManipleServer *server,
                                    uint64_t client,
                                    const struct ManipleInterest *interest);

// Says who is sent an attribute from the next update on.
int32_t maniple_server_set_visibility(struct ManipleServer *server,
                                      ManipleAttributeId attribute,
                                      ManipleVisibility visibility);

// Takes one packet of `count` bytes from a client, and applies its new requests to the world at once. An error
// has changed nothing, and is no reason to stop.
int32_t maniple_server_receive(struct ManipleServer *server,
                               struct ManipleWorld *world,
                               uint64_t client,
                               const uint8_t *bytes,
                               size_t count);

// Takes the hits and kills in the world's log for the next update, and leaves them there. Call it once before each
// time that you clear or drain the log.
int32_t maniple_server_publish(struct ManipleServer *server,
                               const struct ManipleWorld *world);

// Makes an update, and gives `sender` each client's packets, on this thread. Meanwhile the server and the world
// are busy.
int32_t maniple_server_send(struct ManipleServer *server,
                            const struct ManipleWorld *world,
                            ManipleSender sender,
                            void *user);

// Ends the library's threads, and waits for them. The next large pass starts them again. Call it before
// you unload the library. It gives MANIPLE_ERROR_WORLD_BUSY while a call is using them.
int32_t maniple_stop_threads(void);

// Stops the threads, and sets how many there will be: at most 1,024. With 0, which is the default, there is
// one for each core, and with 1 all work stays on the calling thread. Results are the same.
int32_t maniple_set_threads(size_t count);

// Makes a world with the definitions and policies in a TOML or JSON file.
int32_t maniple_world_from_file(const char *path, struct ManipleWorld **world);

// Makes a world from text, which is TOML unless `json` is set.
int32_t maniple_world_from_text(const char *definitions, bool json, struct ManipleWorld **world);

// Makes a world from rules that are already loaded. It does not need them afterwards.
int32_t maniple_world_new(const struct ManipleRules *rules, struct ManipleWorld **world);

// Frees a world, unless it is busy. It may be null.
int32_t maniple_world_free(struct ManipleWorld *world);

// Sets whether large passes may use the library's threads, as they do at first. Results are the same.
int32_t maniple_set_parallel(struct ManipleWorld *world,
                             bool parallel);

// The `rate` of the definitions, in ticks a second.
int32_t maniple_rate(const struct ManipleWorld *world, uint32_t *rate);

// The length of the next tick at that rate. Lengths differ by up to a nanosecond, so that they add up to
// whole seconds.
int32_t maniple_tick_length(const struct ManipleWorld *world,
                            uint64_t *nanoseconds);

// Advances the world through its eleven phases.
int32_t maniple_tick(struct ManipleWorld *world, uint64_t nanoseconds);

// Reads the clock and the counts into a struct of `size` bytes.
int32_t maniple_census(const struct ManipleWorld *world, struct ManipleCensus *census, size_t size);

// Reads the report of the last tick into a struct of `size` bytes, or gives MANIPLE_ERROR_NOT_FOUND.
int32_t maniple_tick_report(const struct ManipleWorld *world,
                            struct ManipleTickReport *report,
                            size_t size);

// Gives MANIPLE_OK if a MANIPLE_REQUEST_ACTIVATE request meets its requirements now, or else why not.
int32_t maniple_can_activate(const struct ManipleWorld *world,
                             const struct ManipleRequest *request);

// Fills a struct of `size` bytes with what a MANIPLE_REQUEST_ACTIVATE request would do, and `costs` with what
// it would cost. `count` gets how many costs there are. If `count` is null, the costs are left out.
int32_t maniple_preview(const struct ManipleWorld *world,
                        const struct ManipleRequest *request,
                        struct ManiplePreview *preview,
                        size_t size,
                        struct ManipleValue *costs,
                        size_t capacity,
                        size_t *count);

// Fills a struct of `size` bytes with what a formula such as "2d6 + source.might" can come to. `source` and
// `target` may be 0, and `values` has the `value_count` parameters that `param.` reads.
int32_t maniple_estimate(const struct ManipleWorld *world,
                         const char *formula,
                         ManipleEntity source,
                         ManipleEntity target,
                         const struct ManipleValue *values,
                         size_t value_count,
                         struct ManipleEstimate *estimate,
                         size_t size);

// Fills a struct of `size` bytes with the base and the bounds of an entity's attribute.
int32_t maniple_breakdown(const struct ManipleWorld *world,
                          ManipleEntity target,
                          ManipleAttributeId attribute,
                          struct ManipleBreakdown *breakdown,
                          size_t size);

// Fills an array of structs of `size` bytes with the modifiers on an entity's attribute, in the order in which
// they are folded. `count` gets how many there are.
int32_t maniple_modifiers(const struct ManipleWorld *world,
                          ManipleEntity target,
                          ManipleAttributeId attribute,
                          struct ManipleModifier *modifiers,
                          size_t capacity,
                          size_t size,
                          size_t *count);

// Finds the entity that an actor is bound to, or gives MANIPLE_ERROR_NOT_FOUND.
int32_t maniple_bound_entity(const struct ManipleWorld *world, uint64_t actor, uint64_t *entity);

// Finds the actor that is bound to an entity, or gives MANIPLE_ERROR_NOT_FOUND.
int32_t maniple_actor(const struct ManipleWorld *world, uint64_t target, uint64_t *actor);

// Fills an array of structs of `size` bytes with an entity's abilities. `count` gets how many it has.
int32_t maniple_abilities(const struct ManipleWorld *world,
                          uint64_t target,
                          struct ManipleAbility *abilities,
                          size_t capacity,
                          size_t size,
                          size_t *count);

// Fills an array of structs of `size` bytes with an entity's effect instances, in handle order. `count` gets
// how many it has.
int32_t maniple_effects(const struct ManipleWorld *world,
                        uint64_t target,
                        struct ManipleEffect *effects,
                        size_t capacity,
                        size_t size,
                        size_t *count);

// Fills a struct of `size` bytes with an entity's state.
int32_t maniple_unit(const struct ManipleWorld *world,
                     ManipleEntity target,
                     struct ManipleUnit *unit,
                     size_t size);

// Reads one attribute of one entity, or gives the error that says why not.
int32_t maniple_attribute(const struct ManipleWorld *world,
                          ManipleEntity target,
                          ManipleAttributeId attribute,
                          float *value);

// Fills `values` with all of an entity's attributes. `count` gets how many it has.
int32_t maniple_attributes(const struct ManipleWorld *world,
                           ManipleEntity target,
                           struct ManipleValue *values,
                           size_t capacity,
                           size_t *count);

// Fills `tags` with an entity's tags. `count` gets how many it has.
int32_t maniple_tags(const struct ManipleWorld *world,
                     ManipleEntity target,
                     struct ManipleTagCount *tags,
                     size_t capacity,
                     size_t *count);

// Fills `values` with the parameters of an entity's grant of an ability. `count` gets how many it has.
int32_t maniple_grant_params(const struct ManipleWorld *world,
                             ManipleEntity source,
                             ManipleAbilityId ability,
                             struct ManipleValue *values,
                             size_t capacity,
                             size_t *count);

// The library's version, as MANIPLE_VERSION is the header's: major * 1000000 + minor * 1000 + patch.
uint32_t maniple_version(void);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* MANIPLE_H */
