/* A small game, and ways to play it. Each test gets a new world with two units. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "maniple.h"

#define EXPECT(condition)                                                                     \
    if (!(condition)) {                                                                       \
        fprintf(stderr, "line %d: %s (%s)\n", __LINE__, #condition, maniple_last_error()); \
        exit(1);                                                                              \
    }
#define OK(call) EXPECT((call) == MANIPLE_OK)
#define SECONDS(count) ((count) * UINT64_C(1000000000))

static const char *GAME =
    "version = 1\n rate = 3\n tags = ['Marked', 'Fire']\n"
    "attributes = { health = { min = 0 }, luck = {} }\n"
    "damage.blow = { health = 'health', crit_chance = 1e-6 }\n"
    "damage.sure = { health = 'health', crit_chance = 1 }\n"
    "projectiles.dart = { speed = 9, lifetime = 9, damage = { definition = 'blow', amount = 5 } }\n"
    "effects.mend = { changes = [{ attribute = 'health', magnitude = 'param.amount' }] }\n"
    "effects.mark = { duration = 9, grants = ['Marked'] }\n"
    "projectiles.bolt = { speed = 0, lifetime = 9, motion = 'host', damage = { definition = 'blow', amount = 5 } }\n"
    "effects.wound = { damage = { definition = 'blow', amount = 5 } }\n"
    "abilities.smite = { cooldown = 3, target_effects = ['wound', 'mark'] }\n"
    "abilities.pray = { cast_time = 1 }\n"
    "effects.blast = { area = { radius = 1, effects = ['wound'] } }\n"
    "effects.embers = { zone = true, duration = 4, period = 1, area = { radius = 2, effects = ['wound'] } }\n"
    "effects.barrier = { duration = 6, shield = 7 }\n"
    "abilities.bomb = { aim = 'point', range = 10, cooldown = 4, cast_time = 2, target_effects = ['blast'],"
    " costs = [{ attribute = 'health', amount = 3 }] }\n"
    "templates.unit = { attributes = { health = 100 }, position = true }\n";

static ManipleWorld *world;
static uint64_t units[2];

static inline uint32_t id(uint32_t kind, const char *name) {
    uint32_t found;
    OK(maniple_id(world, kind, name, &found));
    return found;
}

static inline ManipleRequest request(uint32_t kind, uint32_t id) {
    ManipleRequest made;
    OK(maniple_request(&made, sizeof made, kind));
    made.id = id;
    made.source = units[0];
    made.target = units[1];
    return made;
}

static inline int32_t run(uint32_t kind, uint32_t id, uint64_t number, float value) {
    ManipleRequest made = request(kind, id);
    made.number = number;
    made.value = value;
    return maniple_apply(world, &made, NULL);
}

static inline void apply(ManipleRequest made) { OK(maniple_apply(world, &made, NULL)); }

static inline void move_target(float x) {
    OK(maniple_set_positions(world, &units[1], 1, (float[]){x, 0, 0}));
}

/* Replaces the world with one that has these rules, and two of their `unit`. */
static inline void start(const char *rules) {
    OK(maniple_world_free(world));
    OK(maniple_world_from_text(rules, false, &world));
    ManipleRequest spawn = request(MANIPLE_REQUEST_SPAWN, id(MANIPLE_NAME_TEMPLATE, "unit"));
    OK(maniple_spawn_many(world, &spawn, 2, units));
}

static inline int32_t hit(float amount) { return run(MANIPLE_REQUEST_DAMAGE, id(MANIPLE_NAME_DAMAGE, "blow"), 0, amount); }

static inline float value(const char *attribute) {
    float read;
    OK(maniple_read_attribute(world, id(MANIPLE_NAME_ATTRIBUTE, attribute), &units[1], 1, &read));
    return read;
}

static inline bool is_marked(void) {
    bool read;
    OK(maniple_read_tag(world, id(MANIPLE_NAME_TAG, "marked"), &units[1], 1, &read));
    return read;
}

static inline int32_t spare_the_weak(ManipleWorld *own, const ManiplePolicyQuery *query, void *last) {
    uint64_t hash;
    EXPECT(own == world && query->size == sizeof *query);
    OK(maniple_state_hash(own, &hash));
    *(ManiplePolicyQuery *)last = *query;
    if (query->amount == 13) return MANIPLE_VERDICT_FAIL;
    return value("health") < 50 ? MANIPLE_VERDICT_DENY : MANIPLE_VERDICT_ABSTAIN;
}

static inline void run_tests(void (*tests[])(void), size_t count) {
    for (size_t test = 0; test < count; test++) {
        start(GAME);
        tests[test]();
    }
    OK(maniple_world_free(world));
    OK(maniple_stop_threads());
    printf("%zu tests of the C interface passed\n", count);
}
