/* A server and its client. */
#include "support.h"

static const char *DUEL =
    "attributes = { health = {}, mana = {} }\n damage.blow.health = 'health'\n"
    "effects.jolt.damage = { definition = 'blow', amount = 30 }\n"
    "abilities.zap = { cooldown = 2, costs = [{ attribute = 'mana', amount = 20 }], target_effects = ['jolt'] }\n"
    "templates.unit = { attributes = { health = 100, mana = 50 }, position = true, abilities = ['zap'] }";

static ManipleServer *server;
static ManipleClient *client;
static const ManipleWorld *view;

static void deliver(uint64_t id, const uint8_t *bytes, size_t count, void *user) {
    (void)user;
    EXPECT(id == 7 && maniple_server_free(server) == MANIPLE_ERROR_WORLD_BUSY);
    EXPECT(maniple_client_receive(client, bytes, count - 1) == MANIPLE_ERROR_BAD_PACKET);
    maniple_client_receive(client, bytes, count);
}

static int32_t exchange(void) {
    const uint8_t *bytes;
    size_t count;
    OK(maniple_client_send(client, &bytes, &count));
    int32_t status = maniple_server_receive(server, world, 7, bytes, count);
    OK(maniple_tick(world, 1));
    OK(maniple_server_publish(server, world));
    OK(maniple_clear_events(world));
    OK(maniple_server_send(server, world, deliver, NULL));
    return status;
}

static void join(const char *text) {
    ManipleRules *rules;
    ManipleInterest near = {.size = sizeof near, .region = MANIPLE_REGION_SPHERE, .radius = 5};
    start(DUEL);
    OK(maniple_rules_from_text(text, false, &rules));
    OK(maniple_client_new(rules, &client));
    OK(maniple_client_view(client, &view));
    maniple_rules_free(rules);
    OK(maniple_server_new(&(ManipleServerSettings){.size = sizeof(ManipleServerSettings), .clients = 1}, &server));
    OK(maniple_log_events(world, MANIPLE_SERVER_EVENTS, 99));
    OK(maniple_server_connect(server, 7));
    EXPECT(maniple_server_connect(server, 8) == MANIPLE_ERROR_TOO_MANY_CLIENTS);
    OK(maniple_server_set_owner(server, units[0], 7));
    OK(maniple_server_set_interest(server, 7, &near));
    OK(maniple_server_set_visibility(server, id(MANIPLE_NAME_ATTRIBUTE, "mana"), MANIPLE_VISIBILITY_OWNER));
}

static void leave(void) {
    OK(maniple_client_free(client));
    OK(maniple_server_free(server));
}

static void a_client_predicts_is_answered_and_sees_no_secret(void) {
    join(DUEL);
    ManipleRequest zap = request(MANIPLE_REQUEST_ACTIVATE, id(MANIPLE_NAME_ABILITY, "zap"));
    uint64_t key, owned;
    float mana[2];
    size_t count;
    EXPECT(maniple_client_request(client, &zap, &key) == MANIPLE_ERROR_NOT_PLAYING);
    OK(exchange());
    OK(maniple_client_owned(client, &owned, 1, &count));
    OK(maniple_client_request(client, &zap, &key));
    OK(maniple_read_attribute(view, id(MANIPLE_NAME_ATTRIBUTE, "mana"), units, 2, mana));
    EXPECT(owned == units[0] && mana[0] == 30 && mana[1] != mana[1]);

    ManipleClientEvent events[2];
    OK(exchange());
    EXPECT(maniple_client_drain_events(client, events, 1, sizeof *events, &count) == MANIPLE_ERROR_BUFFER && count == 2);
    OK(maniple_client_drain_events(client, events, 2, sizeof *events, &count));
    EXPECT(events[0].kind == MANIPLE_CLIENT_EVENT_ANSWER && events[0].key == key && events[0].status == MANIPLE_OK);
    EXPECT(events[1].kind == MANIPLE_CLIENT_EVENT_HIT && events[1].entity == units[1] && events[1].health_damage == 30);

    OK(maniple_client_request(client, &zap, NULL));
    OK(exchange());
    OK(maniple_client_drain_events(client, events, 2, sizeof *events, &count));
    EXPECT(count == 1 && events[0].status == MANIPLE_ERROR_ON_COOLDOWN);
    leave();
}

static void a_client_can_neither_change_its_replica_nor_send_a_roll(void) {
    join(DUEL);
    OK(exchange());
    ManipleRequest zap = request(MANIPLE_REQUEST_ACTIVATE, id(MANIPLE_NAME_ABILITY, "zap"));
    EXPECT(maniple_apply((ManipleWorld *)view, &zap, NULL) == MANIPLE_ERROR_WORLD_BUSY);
    EXPECT(maniple_world_free((ManipleWorld *)view) == MANIPLE_ERROR_WORLD_BUSY);
    zap.has_roll = 1;
    EXPECT(maniple_client_request(client, &zap, NULL) == MANIPLE_ERROR_ARGUMENT);
    zap.has_roll = 0;
    zap.source = units[1];
    EXPECT(maniple_client_request(client, &zap, NULL) == MANIPLE_ERROR_NOT_OWNED);
    leave();
}

static void a_client_with_other_rules_is_told_so(void) {
    join(GAME);
    const uint8_t *bytes;
    size_t count;
    ManipleClientStatus status;
    EXPECT(exchange() == MANIPLE_ERROR_OTHER_RULES);
    OK(maniple_client_status(client, &status));
    EXPECT(status == MANIPLE_CLIENT_STATUS_REFUSED && maniple_client_send(client, &bytes, &count) == MANIPLE_ERROR_OTHER_RULES);
    leave();
}

int main(void) {
    void (*tests[])(void) = {
        leave,
        a_client_predicts_is_answered_and_sees_no_secret,
        a_client_can_neither_change_its_replica_nor_send_a_roll,
        a_client_with_other_rules_is_told_so,
    };
    run_tests(tests, sizeof tests / sizeof *tests);
}
