/* Columns, resources, passes, stage functions and the receiver. */
#include "support.h"

static void a_column_of_any_size_is_kept_and_rolled_back(void) {
    ManipleColumn column;
    ManipleResource score;
    ManipleCheckpoint *before = maniple_checkpoint_new();
    OK(maniple_register_column(world, "colour", 3, &column));
    OK(maniple_register_resource(world, "score", &(int64_t){5}, sizeof(int64_t), &score));
    OK(maniple_set_column(world, column, &units[1], 1, "abc"));
    OK(maniple_checkpoint(world, before));
    OK(maniple_set_column(world, column, units, 2, "uvwxyz"));
    OK(maniple_set_resource(world, score, &(int64_t){6}));
    OK(maniple_restore(world, before));
    maniple_checkpoint_free(before);

    char values[6];
    bool found[2];
    int64_t points;
    OK(maniple_read_column(world, column, units, 2, values, found));
    OK(maniple_read_resource(world, score, &points));
    EXPECT(!found[0] && found[1] && memcmp(values, "\0\0\0abc", 6) == 0 && points == 5);
    EXPECT(maniple_read_column(world, column, units, 2, values, NULL) == MANIPLE_ERROR_MISSING_COLUMN);
    EXPECT(maniple_set_column(world, column, (uint64_t[]){units[1], 0}, 2, "uvwxyz") == MANIPLE_ERROR_STALE_TARGET);
    OK(maniple_read_column(world, column, &units[1], 1, values, NULL));
    EXPECT(memcmp(values, "abc", 3) == 0);
    OK(maniple_unset_column(world, column, units[1]));
    EXPECT(maniple_unset_column(world, column, units[1]) == MANIPLE_ERROR_MISSING_COLUMN);
}

static void a_column_that_is_made_up_or_of_another_world_is_refused(void) {
    ManipleColumn column, zeros = {0};
    char values[8] = {0};
    OK(maniple_register_column(world, "colour", 4, &column));
    EXPECT(maniple_register_column(world, "colour", 8, &zeros) == MANIPLE_ERROR_INVALID_COLUMN);
    EXPECT(maniple_set_column(world, zeros, units, 1, values) == MANIPLE_ERROR_INVALID_COLUMN);
    ManipleColumn wider = column;
    wider.value_size = 8;
    EXPECT(maniple_read_column(world, wider, units, 1, values, NULL) == MANIPLE_ERROR_INVALID_COLUMN);
    start(GAME);
    OK(maniple_register_column(world, "colour", 4, &wider));
    EXPECT(maniple_set_column(world, column, units, 1, values) == MANIPLE_ERROR_INVALID_COLUMN);
}

enum { CROWD = 5000 };

/* Adds the second column to the first, moves each entity by its health, and hits every thousandth. */
static int32_t march(const ManipleChunk *chunk, void *blow) {
    uint16_t *sums = chunk->columns[0];
    int32_t *places = chunk->columns[1];
    uint64_t entities[256], hash;
    float health;
    OK(maniple_chunk_entities(chunk, 0, chunk->count, entities));
    EXPECT(maniple_chunk_entities(chunk, 1, chunk->count, entities) == MANIPLE_ERROR_ARGUMENT);
    EXPECT(maniple_state_hash(world, &hash) == MANIPLE_ERROR_WORLD_BUSY);
    OK(maniple_attribute(chunk->view, units[0], 1, &health));
    for (uint32_t row = 0; row < chunk->count; row++) {
        sums[row] += places[row];
        chunk->positions[3 * row] += chunk->attributes[0][row] + health;
        ManipleRequest hit = {.size = sizeof hit, .kind = MANIPLE_REQUEST_DAMAGE, .id = *(uint32_t *)blow, .value = 1};
        hit.target = places[row] == 3000 ? 0 : entities[row];
        if (places[row] % 1000 == 0) OK(maniple_chunk_submit(chunk, row, &hit, false));
        places[row] = -1;
    }
    return 0;
}

static uint64_t hash_after_a_march(size_t threads, bool records) {
    static uint64_t crowd[CROWD];
    static uint16_t sums[CROWD];
    static int32_t places[CROWD];
    start(GAME);
    OK(maniple_set_threads(threads));
    uint32_t health = id(MANIPLE_NAME_ATTRIBUTE, "health"), blow = id(MANIPLE_NAME_DAMAGE, "blow");
    ManipleRequest spawn = request(MANIPLE_REQUEST_SPAWN, id(MANIPLE_NAME_TEMPLATE, "unit"));
    ManipleColumn columns[2];
    OK(maniple_spawn_many(world, &spawn, CROWD, crowd));
    for (int place = 0; place < CROWD; place++) sums[place] = 7, places[place] = place;
    OK(maniple_register_column(world, "sum", sizeof *sums, &columns[0]));
    OK(maniple_register_column(world, "place", sizeof *places, &columns[1]));
    OK(maniple_set_column(world, columns[0], crowd, CROWD, sums));
    OK(maniple_set_column(world, columns[1], crowd, CROWD, places));
    if (records) OK(maniple_start_recording(world));

    ManiplePass pass = {.size = sizeof pass, .writes_positions = true, .attributes = &health, .attribute_count = 1,
                        .columns = columns, .column_count = 2, .written_count = 1};
    ManipleReceipt receipts[5];
    size_t refused, count;
    OK(maniple_calculate(world, &pass, march, &blow, &refused));
    OK(maniple_receipts(world, receipts, 5, sizeof *receipts, &count));
    EXPECT(refused == 1 && count == 5 && receipts[0].entity == crowd[3000] && receipts[0].status == MANIPLE_ERROR_STALE_TARGET);
    OK(maniple_read_column(world, columns[0], crowd, CROWD, sums, NULL));
    OK(maniple_read_column(world, columns[1], crowd, CROWD, places, NULL));
    for (int place = 0; place < CROWD; place++) EXPECT(sums[place] == 7 + place && places[place] == place);
    ManipleUnit unit;
    OK(maniple_unit(world, crowd[4000], &unit, sizeof unit));
    EXPECT(unit.position[0] == 200 && unit.life == 99);

    uint64_t hash;
    OK(maniple_state_hash(world, &hash));
    if (records) {
        ManipleReplay *replay;
        ManiplePlayback playback;
        OK(maniple_finish_recording(world, &replay));
        OK(maniple_replay_play(replay, &playback, sizeof playback, NULL));
        EXPECT(!playback.has_divergence);
        maniple_replay_free(replay);
    }
    return hash;
}

static void a_pass_writes_only_what_it_names_and_the_same_on_any_threads(void) {
    uint64_t hash = hash_after_a_march(1, false);
    EXPECT(hash_after_a_march(3, false) == hash && hash_after_a_march(2, true) == hash);
}

static int32_t fail(const ManipleChunk *chunk, void *user) {
    (void)user;
    EXPECT(chunk->positions == NULL && chunk->count == 2);
    return -1;
}

static void a_failing_pass_stops_the_world(void) {
    ManiplePass pass = {.size = sizeof pass, .attribute_count = 17, .attributes = (uint32_t[17]){0}};
    EXPECT(maniple_calculate(world, &pass, fail, NULL, NULL) == MANIPLE_ERROR_ARGUMENT);
    pass.attribute_count = 0;
    EXPECT(maniple_calculate(world, &pass, fail, NULL, NULL) == MANIPLE_ERROR_HOST_FAILED);
    EXPECT(strstr(maniple_last_error(), "a pass returned -1") && hit(1) == MANIPLE_ERROR_HOST_FAILED);
}

static int32_t multiply(ManipleWorld *own, const ManiplePolicyQuery *query, float by, float *damage, void *user) {
    (void)own, (void)user;
    *damage *= by;
    return query->amount == 13 ? -1 : 0;
}

static void a_stage_function_sets_the_damage(void) {
    start("attributes.health = {}\n templates.unit.attributes.health = 100\n"
          "damage.blow = { health = 'health', stages = [{ op = 'host', name = 'luck', by = 3 }] }");
    EXPECT(hit(2) == MANIPLE_ERROR_NO_STAGE_FUNCTION);
    OK(maniple_register_stage(world, "luck", multiply, NULL));
    OK(hit(2));
    EXPECT(value("health") == 94 && hit(13) == MANIPLE_ERROR_HOST_FAILED);
}

static int32_t take_small_changes(ManipleWorld *own, const ManipleReceivedEffect *effect, void *total) {
    ManipleContext context;
    OK(maniple_current_context(own, &context, sizeof context));
    EXPECT(effect->actor == 5 && effect->source == units[0] && effect->definition == MANIPLE_NONE && context.source_id == 8);
    EXPECT(effect->change_count == 1 && effect->changes[0].op == MANIPLE_OP_ADD);
    if (effect->changes[0].value > 10) return MANIPLE_ERROR_RECEIVER_REJECTED;
    *(float *)total += effect->changes[0].value;
    return 0;
}

static void the_receiver_takes_effects_on_actors_with_no_entity(void) {
    float total = 0;
    ManipleValue amount = {id(MANIPLE_NAME_PARAM, "amount"), 4};
    ManipleRequest mend = {.size = sizeof mend, .kind = MANIPLE_REQUEST_APPLY_EFFECT, .id = id(MANIPLE_NAME_EFFECT, "mend"),
                           .source = units[0], .actor = 5, .source_id = 8, .values = &amount, .value_count = 1};
    OK(maniple_set_receiver(world, take_small_changes, &total));
    apply(mend);
    amount.value = 11;
    EXPECT(maniple_apply(world, &mend, NULL) == MANIPLE_ERROR_RECEIVER_REJECTED && total == 4);
    OK(maniple_remove_receiver(world));
    EXPECT(maniple_apply(world, &mend, NULL) == MANIPLE_ERROR_NO_RECEIVER);
}

int main(void) {
    void (*tests[])(void) = {
        a_column_of_any_size_is_kept_and_rolled_back,
        a_column_that_is_made_up_or_of_another_world_is_refused,
        a_pass_writes_only_what_it_names_and_the_same_on_any_threads,
        a_failing_pass_stops_the_world,
        a_stage_function_sets_the_damage,
        the_receiver_takes_effects_on_actors_with_no_entity,
    };
    run_tests(tests, sizeof tests / sizeof *tests);
}
