// Plays bindings/scene.toml from C++. Halfway it moves to a new world by a save, which changes nothing.
#include <cinttypes>
#include <cstdio>
#include <limits>
#include <memory>
#include <stdexcept>
#include <vector>

#include "maniple.h"

static void check(int32_t status) {
    if (status != MANIPLE_OK) throw std::runtime_error(maniple_last_error());
}

static ManipleRequest request(uint32_t kind, uint32_t id, uint64_t source = 0, uint64_t target = 0) {
    ManipleRequest made;
    check(maniple_request(&made, sizeof made, kind));
    made.id = id;
    made.source = source;
    made.target = target;
    return made;
}

class World {
public:
    explicit World(const char *path) {
        ManipleWorld *made;
        check(maniple_world_from_file(path, &made));
        world.reset(made);
        // No exception may leave a callback.
        ManipleListener reward = [](ManipleWorld *world, const ManipleEvent *kill, void *) noexcept {
            ManipleRequest change;
            maniple_request(&change, sizeof change, MANIPLE_REQUEST_CHANGE_ATTRIBUTE);
            maniple_id(world, MANIPLE_NAME_ATTRIBUTE, "power", &change.id);
            change.target = kill->source;
            change.value = 1;
            int32_t status = maniple_apply(world, &change, nullptr);
            return status == MANIPLE_ERROR_STALE_TARGET ? MANIPLE_OK : status;
        };
        uint64_t listener;
        check(maniple_listen(made, 1ull << MANIPLE_EVENT_ENTITY_KILLED, true, reward, nullptr, &listener));
    }

    operator ManipleWorld *() const { return world.get(); }

    uint32_t id(uint32_t kind, const char *name) const {
        uint32_t found;
        check(maniple_id(*this, kind, name, &found));
        return found;
    }

    void copy_to(const World &other) const {
        ManipleSave *made;
        check(maniple_save(*this, &made));
        std::unique_ptr<ManipleSave, void (*)(ManipleSave *)> save(made, maniple_save_free);
        const uint8_t *bytes;
        size_t count;
        check(maniple_save_bytes(save.get(), &bytes, &count));
        check(maniple_load(other, bytes, count));
    }

private:
    std::unique_ptr<ManipleWorld, int32_t (*)(ManipleWorld *)> world{nullptr, maniple_world_free};
};

static void play(const World &world, const std::vector<uint64_t> &row, size_t tick) {
    std::vector<ManipleRequest> orders;
    size_t count;
    for (size_t place = tick % 4; place < row.size(); place += 4) {
        ManipleSelector enemies{};
        enemies.size = sizeof enemies;
        enemies.centre[0] = 2.0f * place;
        enemies.radius = std::numeric_limits<float>::infinity();
        enemies.relation = -1;
        enemies.team = world.id(MANIPLE_NAME_ATTRIBUTE, "team");
        enemies.team_value = place % 2;
        uint64_t enemy;
        bool alive;
        check(maniple_select(world, &enemies, &enemy, 1, &count));
        check(maniple_read_tag(world, MANIPLE_NONE, &row[place], 1, &alive));
        if (alive && count == 1) {
            orders.push_back(request(MANIPLE_REQUEST_DAMAGE, world.id(MANIPLE_NAME_DAMAGE, "blow"), row[place], enemy));
            orders.back().value = 3;
            orders.push_back(request(MANIPLE_REQUEST_ACTIVATE, world.id(MANIPLE_NAME_ABILITY, "ignite"), row[place], enemy));
        }
    }
    check(maniple_submit(world, orders.data(), orders.size(), sizeof(ManipleRequest), true, &count));
    check(maniple_tick(world, 16'000'000));
}

int main(int argc, char **argv) try {
    const char *path = argc > 1 ? argv[1] : "scene.toml";
    World first(path), second(path);
    ManipleRequest seed = request(MANIPLE_REQUEST_SET_SEED, MANIPLE_NONE);
    seed.number = 7;
    check(maniple_apply(first, &seed, nullptr));
    std::vector<uint64_t> row(64);
    for (size_t place = 0; place < row.size(); place++) {
        ManipleValue team{first.id(MANIPLE_NAME_ATTRIBUTE, "team"), float(place % 2)};
        ManipleRequest spawn = request(MANIPLE_REQUEST_SPAWN, first.id(MANIPLE_NAME_TEMPLATE, "soldier"));
        spawn.position[0] = 2.0f * place;
        spawn.values = &team;
        spawn.value_count = 1;
        check(maniple_apply(first, &spawn, &row[place]));
    }

    for (size_t tick = 0; tick < 60; tick++) play(first, row, tick);
    first.copy_to(second);
    for (size_t tick = 60; tick < 120; tick++) play(second, row, tick);

    uint64_t hash;
    size_t count;
    check(maniple_entities(second, row.data(), row.size(), &count));
    check(maniple_state_hash(second, &hash));
    std::printf("%zu survivors, hash %016" PRIx64 "\n", count, hash);
} catch (const std::exception &error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
}
