/* Plays bindings/scene.toml from C. Halfway it runs ahead and rolls back, which changes nothing. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "maniple.h"

enum { SOLDIERS = 64, TICKS = 120 };

typedef struct {
    uint32_t power, team, blow, ignite;
    uint64_t row[SOLDIERS];
} Scene;

static void check(int32_t status) {
    if (status != MANIPLE_OK) {
        fprintf(stderr, "error %" PRId32 ": %s\n", status, maniple_last_error());
        exit(1);
    }
}

static ManipleRequest request(uint32_t kind, uint32_t id, uint64_t source, uint64_t target) {
    ManipleRequest made;
    check(maniple_request(&made, sizeof made, kind));
    made.id = id;
    made.source = source;
    made.target = target;
    return made;
}

static int32_t reward(ManipleWorld *world, const ManipleEvent *kill, void *user) {
    ManipleRequest change = request(MANIPLE_REQUEST_CHANGE_ATTRIBUTE, ((Scene *)user)->power, 0, kill->source);
    change.value = 1;
    int32_t status = maniple_apply(world, &change, NULL);
    /* The killer may have died since it lit the fire. */
    return status == MANIPLE_ERROR_STALE_TARGET ? MANIPLE_OK : status;
}

static void play(ManipleWorld *world, const Scene *scene, int tick) {
    bool alive[SOLDIERS];
    check(maniple_read_tag(world, MANIPLE_NONE, scene->row, SOLDIERS, alive));
    for (int place = tick % 4; place < SOLDIERS; place += 4) {
        ManipleSelector enemies = {.size = sizeof enemies, .centre = {2.0f * place}, .radius = INFINITY,
                                   .relation = -1, .team = scene->team, .team_value = place % 2};
        uint64_t enemy;
        size_t count;
        check(maniple_select(world, &enemies, &enemy, 1, &count));
        if (alive[place] && count == 1) {
            ManipleHit hit;
            check(maniple_hits(&hit, 1, sizeof hit));
            hit.source = scene->row[place];
            hit.target = enemy;
            hit.definition = scene->blow;
            hit.amount = 3;
            check(maniple_queue_hits(world, &hit, 1, sizeof hit, &count));
            ManipleRequest ignite = request(MANIPLE_REQUEST_ACTIVATE, scene->ignite, scene->row[place], enemy);
            check(maniple_queue(world, &ignite, NULL));
        }
    }
    check(maniple_tick(world, 16000000));
}

int main(int argc, char **argv) {
    ManipleWorld *world;
    Scene scene;
    uint32_t soldier;
    uint64_t listener, hash;
    check(maniple_world_from_file(argc > 1 ? argv[1] : "scene.toml", &world));
    check(maniple_id(world, MANIPLE_NAME_ATTRIBUTE, "power", &scene.power));
    check(maniple_id(world, MANIPLE_NAME_ATTRIBUTE, "team", &scene.team));
    check(maniple_id(world, MANIPLE_NAME_DAMAGE, "blow", &scene.blow));
    check(maniple_id(world, MANIPLE_NAME_ABILITY, "ignite", &scene.ignite));
    check(maniple_id(world, MANIPLE_NAME_TEMPLATE, "soldier", &soldier));
    check(maniple_listen(world, 1ull << MANIPLE_EVENT_ENTITY_KILLED, true, reward, &scene, &listener));

    ManipleRequest seed = request(MANIPLE_REQUEST_SET_SEED, MANIPLE_NONE, 0, 0);
    seed.number = 7;
    check(maniple_apply(world, &seed, NULL));
    for (int place = 0; place < SOLDIERS; place++) {
        ManipleValue team = {scene.team, place % 2};
        ManipleRequest spawn = request(MANIPLE_REQUEST_SPAWN, soldier, 0, 0);
        spawn.position[0] = 2.0f * place;
        spawn.values = &team;
        spawn.value_count = 1;
        check(maniple_apply(world, &spawn, &scene.row[place]));
    }

    ManipleCheckpoint *checkpoint = maniple_checkpoint_new();
    for (int tick = 0; tick < TICKS; tick++) {
        if (tick == TICKS / 2) {
            check(maniple_checkpoint(world, checkpoint));
            for (int ahead = 0; ahead < 10; ahead++) play(world, &scene, ahead);
            check(maniple_restore(world, checkpoint));
        }
        play(world, &scene, tick);
    }

    uint64_t survivors[SOLDIERS];
    size_t count;
    check(maniple_entities(world, survivors, SOLDIERS, &count));
    check(maniple_state_hash(world, &hash));
    printf("%zu survivors, hash %016" PRIx64 "\n", count, hash);
    maniple_checkpoint_free(checkpoint);
    return maniple_world_free(world);
}
