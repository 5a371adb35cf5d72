/* The interface as C sees it: each kind of request, events, callbacks, and what bad input gets. */
#include <math.h>
#include <pthread.h>
#include <string.h>

#include "support.h"

static void each_request_does_its_work(void) {
    uint32_t health = id(MANIPLE_NAME_ATTRIBUTE, "health"), luck = id(MANIPLE_NAME_ATTRIBUTE, "luck");
    uint32_t pray = id(MANIPLE_NAME_ABILITY, "pray"), bolt = id(MANIPLE_NAME_PROJECTILE, "bolt");
    ManipleSnapshot *snapshot;
    OK(maniple_snapshot(world, units[1], &snapshot));
    OK(run(MANIPLE_REQUEST_CHANGE_ATTRIBUTE, health, 0, -40));
    ManipleValue amount = {id(MANIPLE_NAME_PARAM, "amount"), 15}, base = {health, 33};
    ManipleRequest made = request(MANIPLE_REQUEST_APPLY_EFFECT, id(MANIPLE_NAME_EFFECT, "mend"));
    made.values = &amount;
    made.value_count = 1;
    OK(maniple_apply(world, &made, NULL));
    EXPECT(value("health") == 75);
    made.kind = MANIPLE_REQUEST_RESTORE_ATTRIBUTES;
    made.values = &base;
    OK(maniple_apply(world, &made, NULL));
    EXPECT(value("health") == 33);
    made.kind = MANIPLE_REQUEST_RESTORE_STATE;
    EXPECT(maniple_apply(world, &made, NULL) == MANIPLE_ERROR_NULL);
    made.snapshot = snapshot;
    OK(maniple_queue(world, &made, NULL));
    maniple_snapshot_free(snapshot);

    OK(run(MANIPLE_REQUEST_LAUNCH, bolt, 0, 0));
    OK(run(MANIPLE_REQUEST_LAUNCH, bolt, 0, 0));
    OK(run(MANIPLE_REQUEST_REPORT_IMPACT, 0, 1, 0));
    OK(run(MANIPLE_REQUEST_CANCEL_FLIGHT, 0, 2, 0));
    OK(maniple_tick(world, 1));
    EXPECT(value("health") == 95);

    uint64_t instance;
    made = request(MANIPLE_REQUEST_APPLY_EFFECT, id(MANIPLE_NAME_EFFECT, "mark"));
    OK(maniple_apply(world, &made, &instance));
    EXPECT(is_marked());
    OK(run(MANIPLE_REQUEST_REMOVE_EFFECT, 0, instance, 0));
    EXPECT(!is_marked());
    OK(run(MANIPLE_REQUEST_CHANGE_TAG, id(MANIPLE_NAME_TAG, "marked"), 0, 0));
    EXPECT(is_marked());

    OK(run(MANIPLE_REQUEST_ADD_ATTRIBUTE, luck, 0, 7));
    EXPECT(value("luck") == 7);
    OK(run(MANIPLE_REQUEST_REMOVE_ATTRIBUTE, luck, 0, 0));
    EXPECT(isnan(value("luck")));
    OK(run(MANIPLE_REQUEST_BIND_ACTOR, 0, 5, 0));
    OK(run(MANIPLE_REQUEST_UNBIND_ACTOR, 0, 5, 0));
    EXPECT(run(MANIPLE_REQUEST_UNBIND_ACTOR, 0, 5, 0) == MANIPLE_ERROR_NOT_FOUND);

    OK(run(MANIPLE_REQUEST_GRANT, pray, 0, 0));
    OK(run(MANIPLE_REQUEST_ACTIVATE, pray, 0, 0));
    OK(run(MANIPLE_REQUEST_CANCEL, 0, 0, 0));
    OK(run(MANIPLE_REQUEST_ACTIVATE, pray, 0, 0));
    OK(run(MANIPLE_REQUEST_INTERRUPT, 0, 0, 0));
    OK(run(MANIPLE_REQUEST_REVOKE, pray, 0, 0));
    EXPECT(run(MANIPLE_REQUEST_ACTIVATE, pray, 0, 0) == MANIPLE_ERROR_NOT_GRANTED);

    float positions[6];
    made = request(MANIPLE_REQUEST_SET_POSITION, 0);
    made.position[2] = 4;
    OK(maniple_apply(world, &made, NULL));
    OK(maniple_read_positions(world, units, 2, positions));
    EXPECT(positions[2] == 0 && positions[5] == 4);
    OK(run(MANIPLE_REQUEST_DESTROY, 0, 0, 0));
    EXPECT(hit(1) == MANIPLE_ERROR_STALE_TARGET && isnan(value("health")));
}

static void the_log_keeps_its_events_until_they_fit(void) {
    ManipleEvent events[2];
    size_t count;
    uint64_t queued;
    OK(maniple_log_events(world, 1ull << MANIPLE_EVENT_DAMAGE_APPLIED | 1ull << MANIPLE_EVENT_REQUEST_COMPLETED, 2));
    ManipleRequest blow = request(MANIPLE_REQUEST_DAMAGE, id(MANIPLE_NAME_DAMAGE, "blow"));
    blow.value = 130;
    OK(maniple_queue(world, &blow, &queued));
    OK(maniple_queue(world, &blow, NULL));
    OK(maniple_tick(world, 1));
    EXPECT(maniple_drain_events(world, events, 1, sizeof *events, &count) == MANIPLE_ERROR_BUFFER && count == 2);
    OK(maniple_drain_events(world, events, 2, sizeof *events, &count));
    EXPECT(events[0].kind == MANIPLE_EVENT_DAMAGE_APPLIED && events[0].entity == units[1] && events[0].source == units[0]);
    EXPECT(events[0].killed && events[0].before == 100 && events[0].after == 0 && events[0].overkill == 30);
    EXPECT(events[1].kind == MANIPLE_EVENT_REQUEST_COMPLETED && events[1].request == queued && events[1].phase == MANIPLE_PHASE_DAMAGE);
    OK(maniple_dropped_events(world, &queued));
    EXPECT(queued == 1);
}

static void actors_abilities_and_effects_can_be_read(void) {
    uint64_t found;
    size_t count;
    EXPECT(maniple_bound_entity(world, 5, &found) == MANIPLE_ERROR_NOT_FOUND);
    OK(run(MANIPLE_REQUEST_BIND_ACTOR, 0, 5, 0));
    EXPECT(maniple_bound_entity(world, 5, &found) == MANIPLE_OK && found == units[1]);
    EXPECT(maniple_actor(world, units[1], &found) == MANIPLE_OK && found == 5);
    EXPECT(maniple_actor(world, units[0], &found) == MANIPLE_ERROR_NOT_FOUND);

    uint32_t smite = id(MANIPLE_NAME_ABILITY, "smite"), mark = id(MANIPLE_NAME_EFFECT, "mark");
    ManipleRequest made = request(MANIPLE_REQUEST_ACTIVATE, smite);
    made.source_id = 42;
    OK(maniple_log_events(world, 1ull << MANIPLE_EVENT_DAMAGE_APPLIED | 1ull << MANIPLE_EVENT_ENTITY_DESTROYED, 9));
    OK(run(MANIPLE_REQUEST_GRANT, smite, 0, 0));
    OK(maniple_apply(world, &made, NULL));
    OK(maniple_tick(world, 1000000000));
    ManipleAbility ability;
    OK(maniple_abilities(world, units[0], &ability, 1, sizeof ability, &count));
    EXPECT(count == 1 && ability.id == smite && ability.cooldown_nanoseconds == 2000000000 && ability.charges == MANIPLE_NONE);
    ManipleEffect effect;
    EXPECT(maniple_effects(world, units[1], NULL, 0, sizeof effect, &count) == MANIPLE_ERROR_BUFFER && count == 1);
    OK(maniple_effects(world, units[1], &effect, 1, sizeof effect, &count));
    EXPECT(effect.id == mark && effect.source == units[0] && effect.nanoseconds_left == 8000000000 && effect.stacks == 1);

    ManipleEvent events[2];
    OK(run(MANIPLE_REQUEST_DESTROY, 0, 0, 0));
    OK(maniple_drain_events(world, events, 2, sizeof *events, &count));
    EXPECT(count == 2 && events[0].ability == smite && events[0].source_id == 42 && events[1].number == 5);
    EXPECT(maniple_effects(world, units[1], &effect, 1, sizeof effect, &count) == MANIPLE_ERROR_STALE_TARGET);
}

static void *tick_from_another_thread(void *status) {
    *(int32_t *)status = maniple_tick(world, 1);
    return NULL;
}

static int32_t observe(ManipleWorld *own, const ManipleEvent *event, void *calls) {
    int32_t status;
    uint64_t number;
    pthread_t thread;
    OK(maniple_state_hash(own, &number));
    EXPECT(maniple_dropped_events(own, &number) == MANIPLE_ERROR_WORLD_BUSY);
    EXPECT(value("health") == event->after);
    EXPECT(hit(1) == MANIPLE_ERROR_WORLD_BUSY);
    EXPECT(maniple_tick(own, 1) == MANIPLE_ERROR_WORLD_BUSY && maniple_world_free(own) == MANIPLE_ERROR_WORLD_BUSY);
    pthread_create(&thread, NULL, tick_from_another_thread, &status);
    pthread_join(thread, NULL);
    EXPECT(status == MANIPLE_ERROR_WORLD_BUSY);
    return ++*(int *)calls == 2 ? 9 : 0;
}

static void a_busy_world_refuses_and_a_failed_one_needs_a_restore(void) {
    int calls = 0;
    uint64_t listener;
    ManipleCheckpoint *checkpoint = maniple_checkpoint_new();
    EXPECT(maniple_restore(world, checkpoint) == MANIPLE_ERROR_NOT_FOUND);
    OK(maniple_checkpoint(world, checkpoint));
    OK(maniple_listen(world, 1ull << MANIPLE_EVENT_DAMAGE_APPLIED, false, observe, &calls, &listener));
    OK(hit(10));
    EXPECT(hit(10) == MANIPLE_ERROR_HOST_FAILED && strstr(maniple_last_error(), "returned 9"));
    EXPECT(maniple_tick(world, 1) == MANIPLE_ERROR_HOST_FAILED);
    OK(maniple_restore(world, checkpoint));
    OK(maniple_remove_listener(world, listener));
    EXPECT(maniple_remove_listener(world, listener) == MANIPLE_ERROR_NOT_FOUND);
    OK(hit(1));
    EXPECT(calls == 2 && value("health") == 99);
    maniple_checkpoint_free(checkpoint);
}

static int32_t hit_again(ManipleWorld *own, const ManipleEvent *event, void *unused) {
    EXPECT(own == world && event->entity == units[1] && unused == NULL);
    return hit(1);
}

static void a_listener_that_passes_a_refusal_on_does_not_end_the_game(void) {
    uint64_t listener;
    ManipleEvent event;
    size_t count;
    OK(maniple_log_events(world, 1ull << MANIPLE_EVENT_REACTOR_REFUSED, 9));
    OK(maniple_listen(world, 1ull << MANIPLE_EVENT_ENTITY_KILLED, true, hit_again, NULL, &listener));
    OK(hit(100));
    OK(maniple_tick(world, 1));
    OK(maniple_drain_events(world, &event, 1, sizeof event, &count));
    EXPECT(count == 1 && event.entity == units[1]);
    EXPECT(event.status == MANIPLE_ERROR_TARGET_DEAD && event.detail == MANIPLE_EVENT_ENTITY_KILLED);
}

static void the_fingerprint_is_of_the_rules_alone(void) {
    ManipleWorld *same, *other;
    uint64_t prints[3];
    OK(maniple_world_from_text(GAME, false, &same));
    OK(maniple_world_from_text("attributes.health = {}", false, &other));
    OK(maniple_fingerprint(world, &prints[0]));
    OK(maniple_fingerprint(same, &prints[1]));
    OK(maniple_fingerprint(other, &prints[2]));
    EXPECT(prints[0] == prints[1] && prints[0] != prints[2]);
    OK(maniple_world_free(same));
    OK(maniple_world_free(other));
}

static void a_policy_abstains_denies_or_fails(void) {
    ManiplePolicyQuery last;
    uint32_t smite = id(MANIPLE_NAME_ABILITY, "smite");
    ManipleRequest activation = request(MANIPLE_REQUEST_ACTIVATE, smite);
    activation.source_id = 42;
    OK(maniple_register_policy(world, "mercy", "too weak", spare_the_weak, &last));
    OK(run(MANIPLE_REQUEST_GRANT, smite, 0, 0));
    OK(maniple_apply(world, &activation, NULL));
    EXPECT(last.source == units[0] && last.target == units[1] && last.definition == id(MANIPLE_NAME_DAMAGE, "blow"));
    EXPECT(last.amount == 5 && last.ability == smite && last.source_id == 42 && last.damage_type == MANIPLE_NONE);
    OK(hit(60));
    EXPECT(hit(1) == MANIPLE_ERROR_POLICY_DENIED && strstr(maniple_last_error(), "mercy: too weak"));
    OK(maniple_unregister_policy(world, "mercy"));
    OK(hit(1));
    OK(maniple_register_policy(world, "mercy", "too weak", spare_the_weak, &last));
    EXPECT(hit(13) == MANIPLE_ERROR_HOST_FAILED && strstr(maniple_last_error(), "returned -1"));
    EXPECT(maniple_tick(world, 1) == MANIPLE_ERROR_HOST_FAILED && value("health") == 100 - 5 - 60 - 1);
}

static void hits_start_plain_and_can_have_a_type(void) {
    ManipleHit hits[2];
    ManiplePolicyQuery last;
    size_t count;
    OK(maniple_register_policy(world, "mercy", "", spare_the_weak, &last));
    OK(maniple_hits(hits, 2, sizeof *hits));
    hits[1].target = units[1];
    hits[1].definition = id(MANIPLE_NAME_DAMAGE, "blow");
    hits[1].amount = 10;
    OK(maniple_queue_hits(world, hits, 2, sizeof *hits, &count));
    OK(maniple_tick(world, 1));
    EXPECT(value("health") == 90 && last.source == 0 && last.crit_roll == 1 && last.damage_type == MANIPLE_NONE);
    hits[1].damage_type = id(MANIPLE_NAME_TAG, "Fire");
    hits[1].roll = 1e-7f;
    hits[1].penetration = 3;
    hits[1].shield_bypass = 0.5f;
    OK(maniple_queue_hits(world, &hits[1], 1, sizeof *hits, &count));
    OK(maniple_tick(world, 1));
    EXPECT(value("health") == 90 - 2 * 10 && last.damage_type == hits[1].damage_type);
    EXPECT(last.crit_roll == 1e-7f && last.penetration == 3 && last.shield_bypass == 0.5f);
}

static void a_selector_can_ask_for_any_of_several_tags(void) {
    uint32_t tags[] = {id(MANIPLE_NAME_TAG, "Fire"), id(MANIPLE_NAME_TAG, "Marked")};
    ManipleSelector selector = {.size = sizeof selector, .radius = 1, .required_any = tags, .required_any_count = 2};
    uint64_t found[2];
    size_t count;
    OK(run(MANIPLE_REQUEST_CHANGE_TAG, tags[1], 0, 0));
    EXPECT(maniple_select(world, &selector, found, 2, &count) == MANIPLE_OK && count == 1 && found[0] == units[1]);
    selector.required_any_count = 0;
    EXPECT(maniple_select(world, &selector, found, 2, &count) == MANIPLE_OK && count == 2);
    selector.reserved = 1;
    EXPECT(maniple_select(world, &selector, found, 2, &count) == MANIPLE_ERROR_ARGUMENT);
}

static void ticks_at_the_rate_add_up_to_a_second(void) {
    uint32_t rate;
    uint64_t length;
    EXPECT(maniple_rate(world, &rate) == MANIPLE_OK && rate == 3);
    for (int tick = 0; tick < 3; tick++) {
        OK(maniple_tick_length(world, &length));
        EXPECT(length == (tick == 2 ? 333333334 : 333333333));
        OK(maniple_tick(world, length));
    }
}

static void a_later_versions_fields_are_zeroed_and_must_stay_zero(void) {
    struct { ManipleRequest known; uint64_t later; } made = {.later = 7};
    struct { ManipleHit known; uint64_t later; } hits[2] = {{.later = 7}, {.later = 7}};
    struct { ManipleEvent known; uint64_t later; } event = {.later = 7};
    size_t count;
    OK(maniple_log_events(world, 1ull << MANIPLE_EVENT_ENTITY_SPAWNED, 9));
    OK(maniple_request(&made.known, sizeof made, MANIPLE_REQUEST_SPAWN));
    EXPECT(made.known.size == sizeof made && made.later == 0);
    made.known.id = id(MANIPLE_NAME_TEMPLATE, "unit");
    OK(maniple_apply(world, &made.known, NULL));
    made.later = 1;
    EXPECT(maniple_apply(world, &made.known, NULL) == MANIPLE_ERROR_ARGUMENT);
    EXPECT(maniple_submit(world, &made.known, 1, sizeof made, false, &count) == MANIPLE_ERROR_ARGUMENT);
    made.later = 0;
    made.known.reserved = 1;
    EXPECT(maniple_apply(world, &made.known, NULL) == MANIPLE_ERROR_ARGUMENT);
    EXPECT(maniple_spawn_many(world, &made.known, 1, units) == MANIPLE_ERROR_ARGUMENT);
    EXPECT(maniple_drain_events(world, &event.known, 1, sizeof event, &count) == MANIPLE_OK && count == 1 && event.later == 0);

    OK(maniple_hits(&hits->known, 2, sizeof *hits));
    EXPECT(maniple_queue_hits(world, &hits->known, 2, sizeof *hits, &count) == MANIPLE_OK && count == 2);
    hits[1].later = 1;
    EXPECT(maniple_queue_hits(world, &hits->known, 2, sizeof *hits, &count) == MANIPLE_ERROR_ARGUMENT && count == 0);
}

static void bad_input_gets_an_error_and_changes_nothing(void) {
    uint64_t before, after;
    uint32_t found;
    size_t count;
    char name[7];
    ManipleWorld *other = NULL;
    OK(maniple_state_hash(world, &before));
    EXPECT(maniple_tick(NULL, 1) == MANIPLE_ERROR_NULL && maniple_state_hash(world, NULL) == MANIPLE_ERROR_NULL);
    EXPECT(maniple_apply(world, NULL, NULL) == MANIPLE_ERROR_NULL);
    EXPECT(maniple_listen(world, 1, true, NULL, NULL, &after) == MANIPLE_ERROR_NULL);
    EXPECT(maniple_world_from_text("version = 1\ntag = 1", false, &other) == MANIPLE_ERROR_DEFINITION && !other);
    EXPECT(maniple_id(world, MANIPLE_NAME_ATTRIBUTE, "helth", &found) == MANIPLE_ERROR_DEFINITION);
    EXPECT(strstr(maniple_last_error(), "`health`"));
    EXPECT(maniple_id(world, 99, "health", &found) == MANIPLE_ERROR_ARGUMENT);
    EXPECT(maniple_id(world, MANIPLE_NAME_TAG, "\xff", &found) == MANIPLE_ERROR_ARGUMENT);
    EXPECT(maniple_name(world, MANIPLE_NAME_TAG, 1, name, 6, &count) == MANIPLE_ERROR_BUFFER && count == 7);
    OK(maniple_name(world, MANIPLE_NAME_TAG, 1, name, 7, &count));
    EXPECT(strcmp(name, "Marked") == 0);
    EXPECT(run(0, 0, 0, 0) == MANIPLE_ERROR_ARGUMENT && run(MANIPLE_REQUEST_DAMAGE, 77, 0, 1) == MANIPLE_ERROR_UNKNOWN_ID);
    EXPECT(run(MANIPLE_REQUEST_BIND_ACTOR, 0, 0, 0) == MANIPLE_ERROR_ARGUMENT);
    EXPECT(hit(NAN) == MANIPLE_ERROR_NON_FINITE && maniple_tick(world, UINT64_MAX) == MANIPLE_ERROR_OUT_OF_RANGE);

    ManipleRequest made = request(MANIPLE_REQUEST_DESTROY, 0);
    EXPECT(maniple_queue(world, &made, NULL) == MANIPLE_ERROR_NOT_QUEUEABLE);
    made.target = 0;
    EXPECT(maniple_submit(world, &made, 1, sizeof made, false, &count) == MANIPLE_ERROR_STALE_TARGET && count == 0);
    EXPECT(maniple_submit(world, &made, SIZE_MAX, sizeof made, false, &count) == MANIPLE_ERROR_ARGUMENT);
    EXPECT(maniple_queue_hits(world, NULL, 1, sizeof(ManipleHit), &count) == MANIPLE_ERROR_NULL);
    ManipleHit blow = {.target = units[1], .amount = 1};
    EXPECT(maniple_queue_hits(world, &blow, 1, sizeof blow - 8, &count) == MANIPLE_ERROR_ARGUMENT);
    made.size = 8;
    EXPECT(maniple_apply(world, &made, NULL) == MANIPLE_ERROR_ARGUMENT);
    EXPECT(maniple_load(world, (const uint8_t *)GAME, strlen(GAME)) == MANIPLE_ERROR_SAVE);
    OK(maniple_state_hash(world, &after));
    EXPECT(before == after);
}

static void every_pointer_that_is_needed_is_checked_for_null(void) {
    uint64_t number;
    size_t count;
    float values[6];
    bool flags[2];
    const uint8_t *bytes;
    ManipleSave *save;
    ManipleWorld *other;
    ManipleRequest spawn = request(MANIPLE_REQUEST_SPAWN, 0), restore = request(MANIPLE_REQUEST_RESTORE_STATE, 0), valued = spawn;
    ManipleSelector tagged = {.size = sizeof tagged, .required_count = 1};
    valued.value_count = 1;
    OK(maniple_save(world, &save));
    int32_t statuses[] = {
        maniple_world_from_file(NULL, &other), maniple_world_from_text(NULL, false, &other),
        maniple_world_from_text(GAME, false, NULL), maniple_set_parallel(NULL, true),
        maniple_id(world, MANIPLE_NAME_TAG, NULL, NULL), maniple_id(world, MANIPLE_NAME_TAG, "Marked", NULL),
        maniple_name(world, MANIPLE_NAME_TAG, 1, NULL, 9, &count), maniple_request(NULL, sizeof spawn, MANIPLE_REQUEST_SPAWN),
        maniple_apply(world, &restore, NULL), maniple_apply(world, &valued, NULL), maniple_queue(world, NULL, NULL),
        maniple_submit(world, NULL, 1, sizeof spawn, false, &count), maniple_submit(world, &spawn, 1, sizeof spawn, false, NULL),
        maniple_spawn_many(world, NULL, 1, &number), maniple_spawn_many(world, &spawn, 1, NULL),
        maniple_entities(world, NULL, 2, &count), maniple_entities(world, &number, 1, NULL),
        maniple_read_attribute(world, 0, NULL, 2, values), maniple_read_positions(world, units, 2, NULL),
        maniple_read_tag(world, 0, NULL, 2, flags), maniple_select(world, NULL, &number, 1, &count),
        maniple_select(world, &tagged, &number, 1, &count), maniple_actor(world, units[0], NULL),
        maniple_bound_entity(world, 1, NULL), maniple_abilities(world, units[0], NULL, 1, sizeof(ManipleAbility), &count),
        maniple_effects(world, units[0], NULL, 1, sizeof(ManipleEffect), &count), maniple_log_events(NULL, 1, 1),
        maniple_drain_events(world, NULL, 1, sizeof(ManipleEvent), &count), maniple_dropped_events(world, NULL),
        maniple_listen(world, 1, false, observe, NULL, NULL), maniple_remove_listener(NULL, 0),
        maniple_register_policy(world, NULL, "", spare_the_weak, NULL), maniple_register_policy(world, "a", "", NULL, NULL),
        maniple_unregister_policy(world, NULL), maniple_checkpoint(world, NULL), maniple_restore(world, NULL),
        maniple_save(world, NULL), maniple_save_bytes(NULL, &bytes, &count), maniple_save_bytes(save, NULL, &count),
        maniple_save_write(save, NULL), maniple_load(world, NULL, 1), maniple_load_file(world, NULL),
        maniple_snapshot(world, units[0], NULL), maniple_hits(NULL, 1, sizeof(ManipleHit)), maniple_rate(world, NULL),
        maniple_tick_length(world, NULL), maniple_fingerprint(world, NULL),
    };
    for (size_t call = 0; call < sizeof statuses / sizeof *statuses; call++) EXPECT(statuses[call] == MANIPLE_ERROR_NULL);
    EXPECT(maniple_entities(world, NULL, 0, &count) == MANIPLE_ERROR_BUFFER && count == 2);
    maniple_save_free(save);
}

int main(void) {
    void (*tests[])(void) = {each_request_does_its_work, the_log_keeps_its_events_until_they_fit,
                             a_busy_world_refuses_and_a_failed_one_needs_a_restore, a_policy_abstains_denies_or_fails,
                             hits_start_plain_and_can_have_a_type, a_selector_can_ask_for_any_of_several_tags,
                             ticks_at_the_rate_add_up_to_a_second, a_later_versions_fields_are_zeroed_and_must_stay_zero,
                             actors_abilities_and_effects_can_be_read, every_pointer_that_is_needed_is_checked_for_null,
                             a_listener_that_passes_a_refusal_on_does_not_end_the_game, the_fingerprint_is_of_the_rules_alone,
                             bad_input_gets_an_error_and_changes_nothing};
    run_tests(tests, sizeof tests / sizeof *tests);
    return 0;
}
