/* Zero is the default of every field. */
#include <stddef.h>
#include <string.h>

#include "support.h"

static void a_zeroed_hit_is_not_critical_and_has_no_type(void) {
    ManiplePolicyQuery last;
    size_t count;
    OK(maniple_register_policy(world, "mercy", "", spare_the_weak, &last));
    ManipleHit blow = {.target = units[1], .definition = id(MANIPLE_NAME_DAMAGE, "blow"), .amount = 10};
    OK(maniple_queue_hits(world, &blow, 1, sizeof blow, &count));
    OK(maniple_tick(world, 1));
    EXPECT(value("health") == 90 && last.damage_type == MANIPLE_NONE);

    /* The first tag and the lowest roll can still be asked for. */
    blow.damage_type = id(MANIPLE_NAME_TAG, "Marked");
    blow.has_roll = true;
    OK(maniple_queue_hits(world, &blow, 1, sizeof blow, &count));
    OK(maniple_tick(world, 1));
    EXPECT(value("health") == 90 - 2 * 10 && last.damage_type == blow.damage_type && last.crit_roll == 0);
    blow.damage_type = MANIPLE_NONE;
    OK(maniple_queue_hits(world, &blow, 1, sizeof blow, &count));
    OK(maniple_tick(world, 1));
    EXPECT(value("health") == 70 - 2 * 10 && last.damage_type == MANIPLE_NONE);
}

static void a_zeroed_request_is_critical_only_with_a_roll(void) {
    uint32_t smite = id(MANIPLE_NAME_ABILITY, "smite");
    uint32_t kinds[] = {MANIPLE_REQUEST_DAMAGE, MANIPLE_REQUEST_APPLY_EFFECT, MANIPLE_REQUEST_LAUNCH, MANIPLE_REQUEST_ACTIVATE};
    uint32_t ids[] = {id(MANIPLE_NAME_DAMAGE, "blow"), id(MANIPLE_NAME_EFFECT, "wound"), id(MANIPLE_NAME_PROJECTILE, "dart"), smite};
    OK(run(MANIPLE_REQUEST_GRANT, smite, 0, 0));
    for (int place = 0; place < 4; place++) {
        for (int has_roll = 0; has_roll < 2; has_roll++) {
            ManipleRequest made = {.size = sizeof made, .kind = kinds[place], .id = ids[place], .source = units[0],
                                   .target = units[1], .value = 5, .has_roll = has_roll};
            float before = value("health");
            OK(maniple_apply(world, &made, NULL));
            OK(maniple_tick(world, 3000000000));
            EXPECT(before - value("health") == (has_roll ? 10 : 5));
        }
    }
}

static void the_world_rolls_for_a_hit_that_is_given_no_roll(void) {
    size_t count;
    ManipleHit sure = {.target = units[1], .definition = id(MANIPLE_NAME_DAMAGE, "sure"), .amount = 10};
    OK(maniple_queue_hits(world, &sure, 1, sizeof sure, &count));
    OK(maniple_tick(world, 1));
    OK(run(MANIPLE_REQUEST_DAMAGE, sure.definition, 0, 10));
    EXPECT(value("health") == 100 - 2 * 10 - 2 * 10);
}

static void a_zeroed_count_adds_one_and_a_zeroed_id_names_nothing(void) {
    ManipleRequest made = {.size = sizeof made, .kind = MANIPLE_REQUEST_CHANGE_TAG, .target = units[1]};
    EXPECT(maniple_apply(world, &made, NULL) == MANIPLE_ERROR_UNKNOWN_ID && !is_marked());
    made.id = id(MANIPLE_NAME_TAG, "Marked");
    OK(maniple_apply(world, &made, NULL));
    EXPECT(is_marked());
    made.count = -1;
    OK(maniple_apply(world, &made, NULL));
    EXPECT(!is_marked());

    uint64_t before, after;
    uint32_t kinds[] = {MANIPLE_REQUEST_SPAWN, MANIPLE_REQUEST_ADD_ATTRIBUTE, MANIPLE_REQUEST_REMOVE_ATTRIBUTE,
                        MANIPLE_REQUEST_CHANGE_ATTRIBUTE, MANIPLE_REQUEST_CHANGE_TAG, MANIPLE_REQUEST_APPLY_EFFECT,
                        MANIPLE_REQUEST_DAMAGE, MANIPLE_REQUEST_LAUNCH, MANIPLE_REQUEST_GRANT, MANIPLE_REQUEST_REVOKE,
                        MANIPLE_REQUEST_ACTIVATE};
    OK(maniple_state_hash(world, &before));
    for (size_t place = 0; place < sizeof kinds / sizeof *kinds; place++) {
        int32_t status = run(kinds[place], 0, 0, 1);
        EXPECT(status != MANIPLE_OK && status != MANIPLE_ERROR_PANIC && status == run(kinds[place], MANIPLE_NONE, 0, 1));
    }
    OK(maniple_state_hash(world, &after));
    EXPECT(before == after);
}

static void the_initialisers_write_only_zeros(void) {
    ManipleHit hit, no_hit = {0};
    ManipleRequest made, zeroed = {.size = sizeof zeroed, .kind = MANIPLE_REQUEST_DAMAGE};
    OK(maniple_hits(&hit, 1, sizeof hit));
    OK(maniple_request(&made, sizeof made, MANIPLE_REQUEST_DAMAGE));
    EXPECT(memcmp(&hit, &no_hit, sizeof hit) == 0 && memcmp(&made, &zeroed, sizeof made) == 0);
}

/* In the first header, both structs ended before `has_roll`, and a roll of 0 was critical. */
static void a_struct_whose_fields_meant_something_else_is_refused(void) {
    size_t count, hit_size = offsetof(ManipleHit, has_roll);
    ManipleHit blow = {.target = units[1], .definition = id(MANIPLE_NAME_DAMAGE, "blow"), .amount = 10};
    ManipleRequest made = request(MANIPLE_REQUEST_SPAWN, id(MANIPLE_NAME_TEMPLATE, "unit"));
    made.size = offsetof(ManipleRequest, has_roll);
    int32_t statuses[] = {
        maniple_hits(&blow, 1, hit_size), maniple_queue_hits(world, &blow, 1, hit_size, &count),
        maniple_request(&made, made.size, made.kind), maniple_apply(world, &made, NULL), maniple_queue(world, &made, NULL),
        maniple_submit(world, &made, 1, made.size, false, &count), maniple_spawn_many(world, &made, 1, units),
    };
    for (size_t call = 0; call < sizeof statuses / sizeof *statuses; call++) EXPECT(statuses[call] == MANIPLE_ERROR_ARGUMENT);
    EXPECT(strstr(maniple_last_error(), "build the program with this library's maniple.h"));
    OK(maniple_tick(world, 1));
    EXPECT(value("health") == 100);
}

int main(void) {
    void (*tests[])(void) = {the_world_rolls_for_a_hit_that_is_given_no_roll,
                             a_zeroed_hit_is_not_critical_and_has_no_type, a_zeroed_request_is_critical_only_with_a_roll,
                             a_zeroed_count_adds_one_and_a_zeroed_id_names_nothing, the_initialisers_write_only_zeros,
                             a_struct_whose_fields_meant_something_else_is_refused};
    run_tests(tests, sizeof tests / sizeof *tests);
    return 0;
}
