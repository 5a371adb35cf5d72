/* Plays bindings/siege.toml from C. Its arguments are that file and siege-patched.toml. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "maniple.h"

enum { MAGES = 64, TICKS = 120, PLAYER = 1 };

static void check(int32_t status) {
    if (status != MANIPLE_OK) {
        fprintf(stderr, "error %" PRId32 ": %s\n", status, maniple_last_error());
        exit(1);
    }
}

static uint32_t id(const ManipleWorld *world, ManipleNameKind kind, const char *name) {
    uint32_t found;
    check(maniple_id(world, kind, name, &found));
    return found;
}

static const ManipleWorld *replica(const ManipleClient *client) {
    const ManipleWorld *view;
    check(maniple_client_view(client, &view));
    return view;
}

static int32_t walk(const ManipleChunk *chunk, void *user) {
    const float *drifts = chunk->columns[0], *paces = chunk->attributes[0];
    (void)user;
    for (uint32_t row = 0; row < chunk->count; row++) chunk->positions[3 * row + 1] += drifts[row] * paces[row];
    return 0;
}

/* A game would hand the packet to its transport. */
static void deliver(uint64_t player, const uint8_t *bytes, size_t count, void *client) {
    (void)player;
    check(maniple_client_receive(client, bytes, count));
}

static void summarise(const char *name, const ManipleWorld *world, const char *end) {
    ManipleCensus census;
    uint64_t hash;
    check(maniple_census(world, &census, sizeof census));
    check(maniple_state_hash(world, &hash));
    printf("%s: %" PRIu64 " entities, hash %016" PRIx64 "%s", name, census.entities, hash, end);
}

int main(int argc, char **argv) {
    if (argc != 3) return fputs("give the paths of siege.toml and siege-patched.toml\n", stderr), 2;
    if (maniple_version() < MANIPLE_VERSION) return fputs("the library is older than its header\n", stderr), 2;
    ManipleRules *rules;
    ManipleWorld *world;
    ManipleClient *client;
    check(maniple_rules_from_file(argv[1], &rules));
    check(maniple_world_new(rules, &world));
    check(maniple_client_new(rules, &client));
    maniple_rules_free(rules);
    uint32_t mage = id(world, MANIPLE_NAME_TEMPLATE, "mage"), team = id(world, MANIPLE_NAME_ATTRIBUTE, "team");
    uint32_t firepot = id(world, MANIPLE_NAME_ABILITY, "firepot"), call = id(world, MANIPLE_NAME_ABILITY, "call");
    uint32_t pace = id(world, MANIPLE_NAME_ATTRIBUTE, "pace");

    check(maniple_apply(world, &(ManipleRequest){.size = sizeof(ManipleRequest), .kind = MANIPLE_REQUEST_SET_SEED, .number = 7}, NULL));
    ManipleColumn drift;
    ManipleEntity mages[MAGES];
    float drifts[MAGES];
    check(maniple_register_column(world, "drift", sizeof(float), &drift));
    for (int place = 0; place < MAGES; place++) {
        ManipleRequest spawn = {.size = sizeof spawn, .kind = MANIPLE_REQUEST_SPAWN, .id = mage, .position = {2.0f * place},
                                .values = &(ManipleValue){team, (float)(place % 2)}, .value_count = 1};
        check(maniple_apply(world, &spawn, &mages[place]));
        drifts[place] = place % 4 / 16.0f;
    }
    check(maniple_set_column(world, drift, mages, MAGES, drifts));

    ManipleServer *server;
    ManipleInterest interest = {.size = sizeof interest, .region = MANIPLE_REGION_AROUND, .around = mages[0], .radius = 30};
    check(maniple_server_new(NULL, &server));
    check(maniple_log_events(world, MANIPLE_SERVER_EVENTS, SIZE_MAX));
    check(maniple_server_connect(server, PLAYER));
    check(maniple_server_set_owner(server, mages[0], PLAYER));
    check(maniple_server_set_interest(server, PLAYER, &interest));

    ManiplePass walking = {.size = sizeof walking, .writes_positions = true, .attributes = &pace, .attribute_count = 1,
                           .columns = &drift, .column_count = 1};
    for (int tick = 0; tick < TICKS; tick++) {
        if (tick == 60) {
            check(maniple_rules_from_file(argv[2], &rules));
            check(maniple_patch(world, rules, NULL, NULL, 0));
            check(maniple_client_free(client));
            check(maniple_client_new(rules, &client));
            maniple_rules_free(rules);
        }
        check(maniple_calculate(world, &walking, walk, NULL, NULL));

        float positions[MAGES][3];
        check(maniple_read_positions(world, mages, MAGES, &positions[0][0]));
        for (int place = 1; place < MAGES; place++) {
            const float *at = positions[place];
            if (place % 8 != tick % 8 || isnan(at[0])) continue;
            ManipleRequest summon = {.size = sizeof summon, .kind = MANIPLE_REQUEST_ACTIVATE, .source = mages[place], .id = call};
            ManipleRequest pot = {.size = sizeof pot, .kind = MANIPLE_REQUEST_ACTIVATE, .source = mages[place], .id = firepot,
                                  .point = {at[0] + 6, at[1], at[2]}, .has_point = true};
            check(maniple_queue(world, place % 5 == 0 ? &summon : &pot, NULL));
        }
        if (tick % 60 == 10) {
            ManipleRequest pot = {.size = sizeof pot, .kind = MANIPLE_REQUEST_ACTIVATE, .source = mages[0],
                                  .id = id(replica(client), MANIPLE_NAME_ABILITY, "firepot"), .point = {8}, .has_point = true};
            check(maniple_client_request(client, &pot, NULL));
        }

        const uint8_t *packet;
        size_t length;
        check(maniple_client_send(client, &packet, &length));
        check(maniple_server_receive(server, world, PLAYER, packet, length));
        check(maniple_tick(world, 50000000));
        check(maniple_server_publish(server, world));
        check(maniple_clear_events(world));
        check(maniple_server_send(server, world, deliver, client));
    }

    summarise("world", world, "; ");
    summarise("replica", replica(client), "\n");
    check(maniple_client_free(client));
    check(maniple_server_free(server));
    return maniple_world_free(world);
}
