/* What a game reads in order to draw itself. */
#include "support.h"

static void a_tooltip_a_cast_bar_and_a_cooldown_sweep(void) {
    ManipleRequest bomb = request(MANIPLE_REQUEST_ACTIVATE, id(MANIPLE_NAME_ABILITY, "bomb"));
    EXPECT(maniple_can_activate(world, &bomb) == MANIPLE_ERROR_NOT_GRANTED);
    OK(run(MANIPLE_REQUEST_GRANT, bomb.id, 0, 0));
    move_target(4);
    ManiplePreview preview;
    ManipleValue cost;
    size_t count;
    OK(maniple_preview(world, &bomb, &preview, sizeof preview, &cost, 1, &count));
    EXPECT(preview.refusal == MANIPLE_OK && preview.range == 10 && preview.cast_time_nanoseconds == SECONDS(2));
    EXPECT(preview.damage_known && preview.least_damage == 5 && count == 1 && cost.value == 3);

    ManipleUnit unit;
    apply(bomb);
    OK(maniple_tick(world, SECONDS(1) / 2));
    OK(maniple_unit(world, units[0], &unit, sizeof unit));
    EXPECT(unit.cast_ability == bomb.id && unit.cast_stage == MANIPLE_CAST_CASTING && unit.cast_point[0] == 4);
    EXPECT(unit.cast_left_nanoseconds == SECONDS(3) / 2 && unit.cast_length_nanoseconds == SECONDS(2));
    EXPECT(unit.lifetime_nanoseconds == UINT64_MAX && unit.has_life && !unit.dead);

    ManipleAbility ability;
    OK(maniple_tick(world, SECONDS(3) / 2));
    OK(maniple_tick(world, SECONDS(1)));
    OK(maniple_abilities(world, units[0], &ability, 1, sizeof ability, &count));
    EXPECT(ability.cooldown_nanoseconds == SECONDS(3) && ability.cooldown_length_nanoseconds == SECONDS(4));
    OK(maniple_preview(world, &bomb, &preview, sizeof preview, NULL, 0, NULL));
    EXPECT(preview.refusal == MANIPLE_ERROR_ON_COOLDOWN && *maniple_last_report());
}

static void shields_zones_and_flights(void) {
    ManipleEffect effect;
    ManipleZone zone;
    ManipleFlight flight;
    size_t count;
    move_target(50);
    OK(run(MANIPLE_REQUEST_APPLY_EFFECT, id(MANIPLE_NAME_EFFECT, "barrier"), 0, 0));
    OK(run(MANIPLE_REQUEST_APPLY_EFFECT, id(MANIPLE_NAME_EFFECT, "embers"), 0, 0));
    OK(run(MANIPLE_REQUEST_LAUNCH, id(MANIPLE_NAME_PROJECTILE, "dart"), 0, 0));
    OK(maniple_tick(world, SECONDS(1)));
    OK(maniple_effects(world, units[1], &effect, 1, sizeof effect, &count));
    EXPECT(effect.has_shield && effect.shield == 2 && effect.length_nanoseconds == SECONDS(6));
    OK(maniple_flights(world, &flight, 1, sizeof flight, &count));
    EXPECT(count == 1 && flight.position[0] == 9 && flight.target == units[1] && !flight.has_point);
    EXPECT(maniple_zones(world, NULL, 0, sizeof zone, &count) == MANIPLE_ERROR_BUFFER && count == 1);
    OK(maniple_zones(world, &zone, 1, sizeof zone, &count));
    EXPECT(zone.point[0] == 50 && zone.radius == 2 && zone.left_nanoseconds == SECONDS(3) && zone.source == units[0]);

    apply((ManipleRequest){.size = sizeof(ManipleRequest), .kind = MANIPLE_REQUEST_REMOVE_EFFECT, .number = zone.handle});
    OK(maniple_zones(world, &zone, 1, sizeof zone, &count));
    EXPECT(count == 0);
}

static void a_breakdown_and_an_estimate(void) {
    start("attributes.might = { min = 1, modifiable = true }\n templates.unit.attributes.might = 10\n"
          "effects.rage = { duration = 1, modifiers = [{ attribute = 'might', op = 'multiply', magnitude = 2 }] }");
    uint32_t might = id(MANIPLE_NAME_ATTRIBUTE, "might");
    ManipleBreakdown breakdown;
    ManipleModifier modifier;
    ManipleEstimate estimate;
    size_t count;
    OK(run(MANIPLE_REQUEST_APPLY_EFFECT, id(MANIPLE_NAME_EFFECT, "rage"), 0, 0));
    OK(maniple_breakdown(world, units[1], might, &breakdown, sizeof breakdown));
    OK(maniple_modifiers(world, units[1], might, &modifier, 1, sizeof modifier, &count));
    EXPECT(breakdown.base == 10 && breakdown.value == 20 && breakdown.min == 1 && !breakdown.has_max);
    EXPECT(modifier.op == MANIPLE_MODIFIER_MULTIPLY && modifier.magnitude == 2 && modifier.standing == MANIPLE_STANDING_COUNTS);
    OK(maniple_estimate(world, "2d6 + target.might", 0, units[1], NULL, 0, &estimate, sizeof estimate));
    EXPECT(estimate.least == 22 && estimate.mean == 27 && estimate.greatest == 32);
    EXPECT(maniple_estimate(world, "target.wit", 0, units[1], NULL, 0, &estimate, sizeof estimate) == MANIPLE_ERROR_DEFINITION);
}

static void queries_lists_and_counts(void) {
    uint32_t marked = id(MANIPLE_NAME_TAG, "Marked"), tags[2];
    ManipleQuery query = {.size = sizeof query, .blocked = &marked, .blocked_count = 1};
    uint64_t found[2];
    ManipleTagCount tag;
    ManipleValue attribute;
    ManipleCensus census;
    ManipleTickReport report;
    size_t count;
    OK(run(MANIPLE_REQUEST_APPLY_EFFECT, id(MANIPLE_NAME_EFFECT, "mark"), 0, 0));
    OK(maniple_query(world, &query, found, 2, &count));
    EXPECT(count == 1 && found[0] == units[0]);
    OK(maniple_tags(world, units[1], &tag, 1, &count));
    OK(maniple_attributes(world, units[1], &attribute, 1, &count));
    OK(maniple_ids(world, MANIPLE_NAME_TAG, tags, 2, &count));
    EXPECT(tag.tag == marked && tag.count == 1 && attribute.value == 100 && count == 2);

    ManipleRequest miss = request(MANIPLE_REQUEST_ACTIVATE, id(MANIPLE_NAME_ABILITY, "smite"));
    EXPECT(maniple_tick_report(world, &report, sizeof report) == MANIPLE_ERROR_NOT_FOUND);
    OK(maniple_queue(world, &miss, NULL));
    OK(maniple_tick(world, 5));
    OK(maniple_tick_report(world, &report, sizeof report));
    OK(maniple_census(world, &census, sizeof census));
    EXPECT(report.refused == 1 && census.ticks == 1 && census.elapsed_nanoseconds == 5 && census.entities == 2 && census.effects == 1);
    EXPECT(maniple_version() == MANIPLE_VERSION);
}

static void a_frame_that_is_played_again_shows_only_what_differs(void) {
    ManipleHistory *history = maniple_history_new(8);
    ManipleEvent event;
    size_t fresh, undone;
    OK(maniple_log_events(world, 1ull << MANIPLE_EVENT_DAMAGE_APPLIED, 9));
    for (int playing = 0; playing < 3; playing++) {
        if (playing < 2) OK(hit(1));
        OK(maniple_history_record(history, world, 1));
        OK(maniple_history_events(history, false, &event, 1, sizeof event, &fresh));
        OK(maniple_history_events(history, true, &event, 1, sizeof event, &undone));
        EXPECT(fresh == (playing == 0) && undone == (playing == 2));
    }
    maniple_history_free(history);
}

int main(void) {
    void (*tests[])(void) = {
        a_tooltip_a_cast_bar_and_a_cooldown_sweep,
        shields_zones_and_flights,
        a_breakdown_and_an_estimate,
        queries_lists_and_counts,
        a_frame_that_is_played_again_shows_only_what_differs,
    };
    run_tests(tests, sizeof tests / sizeof *tests);
}
