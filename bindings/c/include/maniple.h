/* Maniple for C and C++. docs/hosts/c.md is its manual. cbindgen writes this file from bindings/c/src.
 *
 * A function that returns a status returns MANIPLE_OK or the number of an error, and then
 * maniple_last_error() has the message. A pointer may be null only where its comment says so. Any
 * other must be valid for the call, and text is UTF-8 that ends with a 0. */

#ifndef MANIPLE_H
#define MANIPLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MANIPLE_OK 0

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

#define MANIPLE_END_COMPLETED 0

#define MANIPLE_END_CANCELLED 1

#define MANIPLE_END_INTERRUPTED 2

#define MANIPLE_END_REVOKED 3

#define MANIPLE_END_RESTORED 4

#define MANIPLE_END_ENTITY_DESTROYED 5

#define MANIPLE_END_DIED 6

#define MANIPLE_REQUEST_SPAWN 1

#define MANIPLE_REQUEST_DESTROY 2

#define MANIPLE_REQUEST_SET_POSITION 3

#define MANIPLE_REQUEST_ADD_ATTRIBUTE 4

#define MANIPLE_REQUEST_REMOVE_ATTRIBUTE 5

#define MANIPLE_REQUEST_BIND_ACTOR 6

#define MANIPLE_REQUEST_UNBIND_ACTOR 7

#define MANIPLE_REQUEST_CHANGE_ATTRIBUTE 8

#define MANIPLE_REQUEST_CHANGE_TAG 9

#define MANIPLE_REQUEST_APPLY_EFFECT 10

#define MANIPLE_REQUEST_REMOVE_EFFECT 11

#define MANIPLE_REQUEST_DAMAGE 12

#define MANIPLE_REQUEST_LAUNCH 13

#define MANIPLE_REQUEST_REPORT_IMPACT 14

#define MANIPLE_REQUEST_CANCEL_FLIGHT 15

#define MANIPLE_REQUEST_GRANT 16

#define MANIPLE_REQUEST_REVOKE 17

#define MANIPLE_REQUEST_ACTIVATE 18

#define MANIPLE_REQUEST_CANCEL 19

#define MANIPLE_REQUEST_INTERRUPT 20

#define MANIPLE_REQUEST_RESTORE_STATE 21

#define MANIPLE_REQUEST_RESTORE_ATTRIBUTES 22

#define MANIPLE_REQUEST_SET_SEED 23

#define MANIPLE_NAME_ATTRIBUTE 0

#define MANIPLE_NAME_TAG 1

#define MANIPLE_NAME_PARAM 2

#define MANIPLE_NAME_TEMPLATE 3

#define MANIPLE_NAME_DAMAGE 4

#define MANIPLE_NAME_EFFECT 5

#define MANIPLE_NAME_PROJECTILE 6

#define MANIPLE_NAME_ABILITY 7

#define MANIPLE_OP_ADD 0

#define MANIPLE_OP_SET 1

#define MANIPLE_OP_MULTIPLY 2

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

// A copy of a world's state in memory, for rollback. It keeps its buffers from one use to the next.
typedef struct ManipleCheckpoint ManipleCheckpoint;

// A world's state as bytes that outlast the program.
typedef struct ManipleSave ManipleSave;

// One entity's lasting state, for MANIPLE_REQUEST_RESTORE_STATE.
typedef struct ManipleSnapshot ManipleSnapshot;

// One simulation. One thread at a time can be inside it: a call from another gives
// MANIPLE_ERROR_WORLD_BUSY.
typedef struct ManipleWorld ManipleWorld;

// Any event. docs/hosts/c.md lists the fields that each kind sets. The others are 0, or MANIPLE_NONE.
typedef struct ManipleEvent {
  // A MANIPLE_EVENT_ number.
  uint32_t kind;
  // A MANIPLE_PHASE_ number, or MANIPLE_NONE between ticks.
  uint32_t phase;
  // The tick, counted from 1.
  uint64_t tick;
  // The number of the queued request that was running, in its phase's queue.
  uint64_t request;
  // The entity that it is about.
  uint64_t entity;
  // Who did it.
  uint64_t source;
  // The effect instance, flight, lifecycle or death.
  uint64_t handle;
  // A pulse's number, a count of stacks or of dropped follow-ups, or an actor. For a move, 1 if it is yours to make.
  uint64_t number;
  // The `source_id` of the request behind a hit or a kill.
  uint64_t source_id;
  // The definition, attribute or tag.
  uint32_t id;
  // The ability behind a hit or a kill.
  uint32_t ability;
  // MANIPLE_OK, or the error of what failed.
  int32_t status;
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

// The hit that a policy is asked about.
typedef struct ManiplePolicyQuery {
  // The size of this struct in the library's version.
  uint32_t size;
  // The damage definition.
  uint32_t definition;
  // Who deals the hit, or 0.
  uint64_t source;
  // Who would be hit.
  uint64_t target;
  // The `source_id` of the request behind it, or 0.
  uint64_t source_id;
  // The ability behind it, or MANIPLE_NONE.
  uint32_t ability;
  // The tag that is its type, or MANIPLE_NONE.
  uint32_t damage_type;
  // The amount that was asked for.
  float amount;
  // How much mitigation it ignores.
  float penetration;
  // The critical roll that it was given, or else 1.
  float crit_roll;
  // The fraction that passes the shield.
  float shield_bypass;
} ManiplePolicyQuery;

// A policy, which can only read the world. It returns a MANIPLE_VERDICT_ number, and any other counts as
// MANIPLE_VERDICT_FAIL. It must not throw or jump out.
typedef int32_t (*ManiplePolicy)(struct ManipleWorld *world,
                                 const struct ManiplePolicyQuery *query,
                                 void *user);

// One hit, as `maniple_queue_hits` takes it. 0 is the default of every field.
typedef struct ManipleHit {
  // An entity, or 0 for none.
  uint64_t source;
  // Who is hit.
  uint64_t target;
  // The damage definition.
  uint32_t definition;
  // The base damage.
  float amount;
  // How much mitigation is ignored.
  float penetration;
  // The critical roll. The world rolls for a hit that is given none.
  float roll;
  // The fraction that passes the shield.
  float shield_bypass;
  // The tag that is its type, or 0 for none.
  uint32_t damage_type;
  // Set it to 1 when you give a `roll`. Without it, a `roll` of 0 is no roll.
  uint64_t has_roll;
} ManipleHit;

// A region, and which entities in it to select. With all else 0, it is a sphere that takes any.
typedef struct ManipleSelector {
  // The size of this struct.
  uint32_t size;
  // A MANIPLE_SHAPE_ number.
  uint32_t shape;
  // An entity to leave out, or 0.
  uint64_t except;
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
  uint32_t team;
  // The value.
  float team_value;
  // It must be 0.
  uint32_t reserved;
} ManipleSelector;

// An attribute or a parameter, and its value.
typedef struct ManipleValue {
  // The attribute or parameter.
  uint32_t id;
  // Its value.
  float value;
} ManipleValue;

// Any request. Set its `size`, its `kind` and the fields that docs/hosts/c.md lists for that kind. 0 is the
// default of every other field.
typedef struct ManipleRequest {
  // The size of this struct.
  uint32_t size;
  // MANIPLE_REQUEST_SPAWN, MANIPLE_REQUEST_DAMAGE and so on.
  uint32_t kind;
  // An entity, or 0 for none.
  uint64_t source;
  // An entity, or 0 for none.
  uint64_t target;
  // An effect instance, a flight, an actor other than 0, or a seed.
  uint64_t number;
  // Any number of yours, such as a weapon, which comes back with the hits and kills that follow.
  uint64_t source_id;
  // How many counts of a tag to add. 0 stands for the default, which is 1.
  int64_t count;
  // The definition, attribute or tag.
  uint32_t id;
  // A MANIPLE_OP_ number.
  uint32_t op;
  // The tag that is a hit's type, or 0 for none.
  uint32_t damage_type;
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
} ManipleRequest;

// An ability that an entity has.
typedef struct ManipleAbility {
  // The longer wait of its own and its shared cooldown.
  uint64_t cooldown_nanoseconds;
  // The time until the next charge returns, or 0 if none is spent.
  uint64_t recharge_nanoseconds;
  // The cast or channel of it that runs, or 0.
  uint64_t lifecycle;
  // The ability.
  uint32_t id;
  // The charges that are left, or MANIPLE_NONE if it has no charges.
  uint32_t charges;
} ManipleAbility;

// An instance of a persistent effect.
typedef struct ManipleEffect {
  // The instance.
  uint64_t handle;
  // The source of its latest application, or 0.
  uint64_t source;
  // The time until it ends, or UINT64_MAX if it never does.
  uint64_t nanoseconds_left;
  // The effect.
  uint32_t id;
  // Its stacks.
  uint32_t stacks;
  // Whether a tag has put it out of action.
  bool suspended;
  // Zeros.
  uint8_t reserved[7];
} ManipleEffect;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The message of this thread's last error, or "". It is valid until the thread's next error.
const char *maniple_last_error(void);

// Calls `listener` with each event whose bit is in `kinds`. If it `reacts`, it may apply and queue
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

// How many events a full log has dropped in the world's life. A callback cannot ask.
int32_t maniple_dropped_events(const struct ManipleWorld *world, uint64_t *count);

// Fills `count` hits of `size` bytes each with zeros. Set at least their `target`, `definition`
// and `amount`.
int32_t maniple_hits(struct ManipleHit *hits, size_t count, size_t size);

// Queues `count` hits of `size` bytes each, up to the first that is refused. This is the fastest way.
int32_t maniple_queue_hits(struct ManipleWorld *world,
                           const struct ManipleHit *hits,
                           size_t count,
                           size_t size,
                           size_t *done);

// Finds the id of a name, which is never 0. `kind` is a MANIPLE_NAME_ number.
int32_t maniple_id(const struct ManipleWorld *world, uint32_t kind, const char *name, uint32_t *id);

// Copies the name of an id, with its 0. `count` gets how many bytes that is: at most 257.
int32_t maniple_name(const struct ManipleWorld *world,
                     uint32_t kind,
                     uint32_t id,
                     char *name,
                     size_t capacity,
                     size_t *count);

// The hash of the world's state and rules, which is the same on every platform and from every language.
int32_t maniple_state_hash(const struct ManipleWorld *world,
                           uint64_t *hash);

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

// The same from a file.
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

// The same for positions: three floats for each entity.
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

// Fills `entities` with the nearest `capacity` that a selector finds, by distance and then by handle.
// `count` gets how many it filled.
int32_t maniple_select(const struct ManipleWorld *world,
                       const struct ManipleSelector *selector,
                       uint64_t *entities,
                       size_t capacity,
                       size_t *count);

// Fills `request` with `kind`, zeros and `size`, which is the size of the struct.
int32_t maniple_request(struct ManipleRequest *request, size_t size, uint32_t kind);

// Runs a request now. `result` may be null, or gets what it made: an entity, an effect instance, a
// flight or a lifecycle, and otherwise 0.
int32_t maniple_apply(struct ManipleWorld *world,
                      const struct ManipleRequest *request,
                      uint64_t *result);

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

// The same for its effect instances, in handle order.
int32_t maniple_effects(const struct ManipleWorld *world,
                        uint64_t target,
                        struct ManipleEffect *effects,
                        size_t capacity,
                        size_t size,
                        size_t *count);

// Makes a world with the definitions and policies in a TOML or JSON file.
int32_t maniple_world_from_file(const char *path, struct ManipleWorld **world);

// The same from text, which is TOML unless `json` is set.
int32_t maniple_world_from_text(const char *definitions, bool json, struct ManipleWorld **world);

// Frees a world, unless it is busy. It may be null.
int32_t maniple_world_free(struct ManipleWorld *world);

// Sets whether large passes may use a pool of threads, as they do at first. Results are the same.
int32_t maniple_set_parallel(struct ManipleWorld *world, bool parallel);

// The `rate` of the definitions, in ticks a second.
int32_t maniple_rate(const struct ManipleWorld *world, uint32_t *rate);

// The length of the next tick at that rate. Lengths differ by up to a nanosecond, so that they add up to
// whole seconds.
int32_t maniple_tick_length(const struct ManipleWorld *world,
                            uint64_t *nanoseconds);

// Advances the world through its eleven phases.
int32_t maniple_tick(struct ManipleWorld *world, uint64_t nanoseconds);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* MANIPLE_H */
