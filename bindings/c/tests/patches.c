/* Patches, migrations and replays. */
#include "support.h"

static const char *OLD = "attributes.hp = {}\n templates.unit.attributes.hp = 60";
static const char *NEW = "attributes.health = {}\n templates.unit.attributes.health = 80";

static ManipleMigration *renaming(void) {
    ManipleMigration *migration = maniple_migration_new();
    OK(maniple_migration_rename(migration, MANIPLE_NAME_ATTRIBUTE, "hp", "health"));
    EXPECT(maniple_migration_drop(migration, 99, "hp") == MANIPLE_ERROR_ARGUMENT);
    return migration;
}

static void a_patch_needs_a_migration_for_a_name_that_is_in_use(void) {
    start(OLD);
    ManipleRules *rules;
    ManiplePatchReport report;
    ManipleMigration *migration = renaming();
    OK(maniple_rules_from_text(NEW, false, &rules));
    EXPECT(maniple_patch(world, rules, NULL, &report, sizeof report) == MANIPLE_ERROR_PATCH && strstr(maniple_last_error(), "hp"));
    EXPECT(maniple_patch(world, rules, migration, &report, 1) == MANIPLE_ERROR_ARGUMENT && value("hp") == 60);
    OK(maniple_patch(world, rules, migration, &report, sizeof report));
    EXPECT(value("health") == 80 && report.entities_updated == 2 && strstr(maniple_last_report(), "unit"));
    maniple_rules_free(rules);
    maniple_migration_free(migration);
}

static void an_old_save_loads_under_new_names(void) {
    start(OLD);
    ManipleSave *save;
    const uint8_t *bytes;
    size_t count;
    ManipleMigration *migration = renaming();
    OK(maniple_save(world, &save));
    OK(maniple_save_bytes(save, &bytes, &count));
    start(NEW);
    EXPECT(maniple_load(world, bytes, count) == MANIPLE_ERROR_SAVE);
    OK(maniple_migration_set_following(migration, false));
    OK(maniple_load_with(world, bytes, count, migration, NULL, 0));
    EXPECT(value("health") == 60);
    maniple_save_free(save);
    maniple_migration_free(migration);
}

static void a_replay_plays_to_the_recorded_state(void) {
    ManipleReplay *recorded, *copy;
    ManipleWorld *played;
    ManiplePlayback playback;
    const uint8_t *bytes;
    size_t count;
    bool differs;
    EXPECT(maniple_finish_recording(world, &recorded) == MANIPLE_ERROR_NOT_FOUND);
    OK(maniple_start_recording(world));
    OK(hit(7));
    OK(maniple_tick(world, 1));
    OK(maniple_finish_recording(world, &recorded));
    OK(maniple_replay_bytes(recorded, &bytes, &count));
    EXPECT(maniple_replay_from_bytes(bytes, count - 1, &copy) == MANIPLE_ERROR_SAVE);
    OK(maniple_replay_from_bytes(bytes, count, &copy));
    OK(maniple_replay_play(copy, &playback, sizeof playback, &played));
    OK(maniple_diff(world, played, &differs));
    EXPECT(playback.ticks == 1 && !playback.has_divergence && !playback.failed && !differs);
    OK(hit(1));
    OK(maniple_diff(world, played, &differs));
    EXPECT(differs && strstr(maniple_last_report(), "entity"));
    maniple_replay_free(recorded);
    maniple_replay_free(copy);
    OK(maniple_world_free(played));
}

int main(void) {
    void (*tests[])(void) = {
        a_patch_needs_a_migration_for_a_name_that_is_in_use,
        an_old_save_loads_under_new_names,
        a_replay_plays_to_the_recorded_state,
    };
    run_tests(tests, sizeof tests / sizeof *tests);
}
