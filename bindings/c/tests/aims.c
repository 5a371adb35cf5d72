/* Points, contexts, captured sources and whole outcomes. */
#include "support.h"

static void an_effect_lands_on_a_point_even_at_the_origin(void) {
    ManipleRequest blast = request(MANIPLE_REQUEST_APPLY_EFFECT, id(MANIPLE_NAME_EFFECT, "blast"));
    blast.target = 0;
    EXPECT(maniple_apply(world, &blast, NULL) == MANIPLE_ERROR_STALE_TARGET);
    blast.has_point = true;
    apply(blast);
    EXPECT(value("health") == 95);
    move_target(5);
    apply(blast);
    EXPECT(value("health") == 95);
    blast.has_point = false;
    blast.point[0] = 5;
    apply(blast);
    EXPECT(value("health") == 90);
    blast.direction[1] = 1;
    EXPECT(maniple_apply(world, &blast, NULL) == MANIPLE_ERROR_ARGUMENT);
}

static void a_direction_stands_for_the_point_at_the_range(void) {
    ManipleRequest bomb = request(MANIPLE_REQUEST_GRANT, id(MANIPLE_NAME_ABILITY, "bomb"));
    apply(bomb);
    move_target(10);
    bomb.kind = MANIPLE_REQUEST_ACTIVATE;
    bomb.target = 0;
    bomb.direction[0] = 1;
    apply(bomb);
    OK(maniple_tick(world, SECONDS(2)));
    EXPECT(value("health") == 95);
}

static void an_aim_in_the_wrong_field_is_refused(void) {
    ManipleRequest move = request(MANIPLE_REQUEST_SET_POSITION, 0);
    move.point[0] = 5;
    EXPECT(maniple_apply(world, &move, NULL) == MANIPLE_ERROR_ARGUMENT && strstr(maniple_last_error(), "`point`"));
    ManipleRequest bomb = request(MANIPLE_REQUEST_GRANT, id(MANIPLE_NAME_ABILITY, "bomb"));
    apply(bomb);
    bomb.kind = MANIPLE_REQUEST_ACTIVATE;
    bomb.target = 0;
    bomb.position[0] = 5;
    EXPECT(maniple_apply(world, &bomb, NULL) == MANIPLE_ERROR_TARGET_REQUIRED && strstr(maniple_last_error(), "point"));
}

static void a_cooldown_can_be_set_to_0(void) {
    uint32_t smite = id(MANIPLE_NAME_ABILITY, "smite");
    OK(run(MANIPLE_REQUEST_GRANT, smite, 0, 0));
    OK(run(MANIPLE_REQUEST_ACTIVATE, smite, 0, 0));
    ManipleRequest change = request(MANIPLE_REQUEST_CHANGE_ABILITY, smite);
    change.op = MANIPLE_OP_SET;
    apply(change);
    EXPECT(run(MANIPLE_REQUEST_ACTIVATE, smite, 0, 0) == MANIPLE_ERROR_ON_COOLDOWN);
    change.has_cooldown = true;
    apply(change);
    OK(run(MANIPLE_REQUEST_ACTIVATE, smite, 0, 0));
}

static const char *ARMORED =
    "tags = ['Fire']\n attributes = { health = { min = 0 }, might = {}, armor = {} }\n"
    "damage.blow = { health = 'health', power = 'might', stages = [{ op = 'subtract', by = 'target.armor + param.edge' }] }\n"
    "damage.plain = { health = 'health', power = 'might' }\n"
    "templates.unit = { attributes = { health = 20, might = 4, armor = 1 }, position = true }\n";

static void a_captured_source_hits_after_its_entity_has_gone(void) {
    start(ARMORED);
    ManipleRequest blow = request(MANIPLE_REQUEST_DAMAGE, id(MANIPLE_NAME_DAMAGE, "plain"));
    ManipleCapturedSource *captured;
    OK(maniple_capture_source(world, blow.id, units[0], &captured));
    apply((ManipleRequest){.size = sizeof blow, .kind = MANIPLE_REQUEST_DESTROY, .target = units[0]});
    blow.source = 0;
    blow.value = 6;
    blow.captured = captured;
    OK(maniple_queue(world, &blow, NULL));
    maniple_captured_source_free(captured);
    OK(maniple_tick(world, 1));
    EXPECT(value("health") == 10);
}

static ManipleRequest blow_with_context(const ManipleValue *edge) {
    ManipleRequest blow = request(MANIPLE_REQUEST_DAMAGE, id(MANIPLE_NAME_DAMAGE, "blow"));
    blow.value = 30;
    blow.damage_type = id(MANIPLE_NAME_TAG, "Fire");
    blow.values = edge;
    blow.value_count = 1;
    blow.source_actor = 77;
    blow.origin[2] = 3;
    blow.impact_normal[1] = 1;
    blow.impact_detail = 9;
    return blow;
}

static void expect_whole(ManipleOutcome outcome, ManipleContext context) {
    EXPECT(outcome.requested == 30 && outcome.power == 4 && outcome.final_damage == 31 && outcome.overkill == 11);
    EXPECT(outcome.before == 20 && outcome.after == 0 && outcome.killed && outcome.has_position);
    EXPECT(outcome.source_actor == 77 && outcome.damage_type == id(MANIPLE_NAME_TAG, "Fire") && outcome.ability == MANIPLE_NONE);
    EXPECT(context.has_origin && context.origin[2] == 3 && !context.has_point);
    EXPECT(context.has_impact && context.impact_normal[1] == 1 && context.impact_detail == 9);
}

static int32_t hear_whole(ManipleWorld *own, const ManipleEvent *event, void *heard) {
    ManipleOutcome outcome;
    ManipleContext context;
    ManipleValue param;
    ManipleStage stage;
    size_t params, stages;
    OK(maniple_current_outcome(own, &outcome, sizeof outcome));
    OK(maniple_current_context(own, &context, sizeof context));
    OK(maniple_current_params(own, &param, 1, &params));
    OK(maniple_current_stages(own, &stage, 1, sizeof stage, &stages));
    expect_whole(outcome, context);
    EXPECT(event->damage == 31 && params == 1 && param.value == 2);
    EXPECT(stages == 1 && stage.op == MANIPLE_STAGE_SUBTRACT && stage.before == 34 && stage.by == 3);
    ++*(int *)heard;
    return 0;
}

static void a_call_a_listener_and_the_log_give_the_whole_hit(void) {
    start(ARMORED);
    int heard = 0;
    uint64_t listener;
    OK(maniple_set_stage_listing(world, true));
    OK(maniple_listen(world, 1ull << MANIPLE_EVENT_DAMAGE_APPLIED, false, hear_whole, &heard, &listener));
    OK(maniple_log_events(world, 1ull << MANIPLE_EVENT_DAMAGE_APPLIED | 1ull << MANIPLE_EVENT_ENTITY_KILLED, 9));
    ManipleValue edge = {id(MANIPLE_NAME_PARAM, "edge"), 2};
    ManipleRequest blow = blow_with_context(&edge);
    ManipleOutcome returned, outcomes[2];
    OK(maniple_apply_for_outcome(world, &blow, &returned, sizeof returned));
    EXPECT(heard == 1 && maniple_current_outcome(world, outcomes, sizeof *outcomes) == MANIPLE_ERROR_NOT_FOUND);

    ManipleEvent events[2];
    ManipleContext contexts[2];
    size_t count;
    OK(maniple_drain_details(world, events, sizeof *events, outcomes, sizeof *outcomes, contexts, sizeof *contexts, 2, &count));
    EXPECT(count == 2 && events[1].kind == MANIPLE_EVENT_ENTITY_KILLED && outcomes[1].definition == MANIPLE_NONE);
    expect_whole(outcomes[0], contexts[0]);
    expect_whole(returned, contexts[1]);
}

int main(void) {
    void (*tests[])(void) = {
        an_effect_lands_on_a_point_even_at_the_origin,
        a_direction_stands_for_the_point_at_the_range,
        an_aim_in_the_wrong_field_is_refused,
        a_cooldown_can_be_set_to_0,
        a_captured_source_hits_after_its_entity_has_gone,
        a_call_a_listener_and_the_log_give_the_whole_hit,
    };
    run_tests(tests, sizeof tests / sizeof *tests);
}
