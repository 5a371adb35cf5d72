// Plays bindings/siege.toml from C++. Its arguments are that file and siege-patched.toml.
#include <array>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <vector>

#include "maniple.h"

namespace {

constexpr int Mages = 64, Ticks = 120;
constexpr uint64_t Player = 1;
using Point = std::array<float, 3>;
using Packet = std::vector<uint8_t>;

void check(int32_t status) {
    if (status != MANIPLE_OK) throw std::runtime_error(maniple_last_error());
}

struct Free {
    void operator()(ManipleRules *rules) const { maniple_rules_free(rules); }
    void operator()(ManipleWorld *world) const { maniple_world_free(world); }
    void operator()(ManipleServer *server) const { maniple_server_free(server); }
    void operator()(ManipleClient *client) const { maniple_client_free(client); }
};

// Calls a function that makes a handle from one argument, and owns the handle.
template <typename Handle, typename From, typename Given>
std::unique_ptr<Handle, Free> make(int32_t (*function)(From, Handle **), Given from) {
    Handle *handle;
    check(function(from, &handle));
    return std::unique_ptr<Handle, Free>(handle);
}

template <typename Struct>
Struct sized() {
    Struct made{};
    made.size = sizeof made;
    return made;
}

uint32_t id(const ManipleWorld *world, ManipleNameKind kind, const char *name) {
    uint32_t found;
    check(maniple_id(world, kind, name, &found));
    return found;
}

ManipleRequest activation(const ManipleWorld *world, ManipleEntity source, const char *ability) {
    auto request = sized<ManipleRequest>();
    request.kind = MANIPLE_REQUEST_ACTIVATE;
    request.source = source;
    request.id = id(world, MANIPLE_NAME_ABILITY, ability);
    return request;
}

ManipleRequest firepot(const ManipleWorld *world, ManipleEntity source, Point point) {
    auto request = activation(world, source, "firepot");
    std::copy(point.begin(), point.end(), request.point);
    request.has_point = true;
    return request;
}

const ManipleWorld *replica(const ManipleClient *client) {
    const ManipleWorld *view;
    check(maniple_client_view(client, &view));
    return view;
}

std::string summary(const ManipleWorld *world) {
    ManipleCensus census;
    uint64_t hash;
    check(maniple_census(world, &census, sizeof census));
    check(maniple_state_hash(world, &hash));
    std::ostringstream text;
    text << census.entities << " entities, hash " << std::hex << std::setw(16) << std::setfill('0') << hash;
    return text.str();
}

std::vector<ManipleEntity> muster(ManipleWorld *world, ManipleColumn drift) {
    std::vector<ManipleEntity> mages(Mages);
    for (int place = 0; place < Mages; place++) {
        ManipleValue team{id(world, MANIPLE_NAME_ATTRIBUTE, "team"), static_cast<float>(place % 2)};
        auto spawn = sized<ManipleRequest>();
        spawn.kind = MANIPLE_REQUEST_SPAWN;
        spawn.id = id(world, MANIPLE_NAME_TEMPLATE, "mage");
        spawn.position[0] = 2.0f * place;
        spawn.values = &team;
        spawn.value_count = 1;
        check(maniple_apply(world, &spawn, &mages[place]));
        float value = place % 4 / 16.0f;
        check(maniple_set_column(world, drift, &mages[place], 1, &value));
    }
    return mages;
}

void walk(ManipleWorld *world, ManipleColumn drift) {
    uint32_t pace = id(world, MANIPLE_NAME_ATTRIBUTE, "pace");
    auto pass = sized<ManiplePass>();
    pass.writes_positions = true;
    pass.attributes = &pace;
    pass.columns = &drift;
    pass.attribute_count = pass.column_count = 1;
    auto step = [](const ManipleChunk *chunk, void *) noexcept -> int32_t {
        auto drifts = static_cast<const float *>(chunk->columns[0]);
        for (uint32_t row = 0; row < chunk->count; row++) chunk->positions[3 * row + 1] += drifts[row] * chunk->attributes[0][row];
        return 0;
    };
    check(maniple_calculate(world, &pass, step, nullptr, nullptr));
}

void play(const char *first, const char *patched) {
    auto rules = make(maniple_rules_from_file, first);
    auto owned = make(maniple_world_new, rules.get());
    auto client = make(maniple_client_new, rules.get());
    auto server = make(maniple_server_new, nullptr);
    ManipleWorld *world = owned.get();

    auto seed = sized<ManipleRequest>();
    seed.kind = MANIPLE_REQUEST_SET_SEED;
    seed.number = 7;
    check(maniple_apply(world, &seed, nullptr));
    ManipleColumn drift;
    check(maniple_register_column(world, "drift", sizeof(float), &drift));
    auto mages = muster(world, drift);

    auto interest = sized<ManipleInterest>();
    interest.region = MANIPLE_REGION_AROUND;
    interest.around = mages[0];
    interest.radius = 30;
    check(maniple_log_events(world, MANIPLE_SERVER_EVENTS, SIZE_MAX));
    check(maniple_server_connect(server.get(), Player));
    check(maniple_server_set_owner(server.get(), mages[0], Player));
    check(maniple_server_set_interest(server.get(), Player, &interest));

    for (int tick = 0; tick < Ticks; tick++) {
        if (tick == 60) {
            rules = make(maniple_rules_from_file, patched);
            check(maniple_patch(world, rules.get(), nullptr, nullptr, 0));
            client = make(maniple_client_new, rules.get());
        }
        walk(world, drift);
        for (int place = 1; place < Mages; place++) {
            Point at;
            check(maniple_read_positions(world, &mages[place], 1, at.data()));
            if (place % 8 != tick % 8 || std::isnan(at[0])) continue;
            at[0] += 6;
            auto request = place % 5 == 0 ? activation(world, mages[place], "call") : firepot(world, mages[place], at);
            check(maniple_queue(world, &request, nullptr));
        }
        if (tick % 60 == 10) {
            auto request = firepot(replica(client.get()), mages[0], {8, 0, 0});
            check(maniple_client_request(client.get(), &request, nullptr));
        }

        const uint8_t *input;
        size_t length;
        check(maniple_client_send(client.get(), &input, &length));
        check(maniple_server_receive(server.get(), world, Player, input, length));
        check(maniple_tick(world, 50'000'000));
        check(maniple_server_publish(server.get(), world));
        check(maniple_clear_events(world));
        std::vector<Packet> packets;
        auto keep = [](uint64_t, const uint8_t *bytes, size_t count, void *list) noexcept {
            static_cast<std::vector<Packet> *>(list)->emplace_back(bytes, bytes + count);
        };
        check(maniple_server_send(server.get(), world, keep, &packets));
        for (const Packet &packet : packets) check(maniple_client_receive(client.get(), packet.data(), packet.size()));
    }
    std::cout << "world: " << summary(world) << "; replica: " << summary(replica(client.get())) << '\n';
}

}  // namespace

int main(int argc, char **argv) try {
    if (argc != 3) throw std::runtime_error("give the paths of siege.toml and siege-patched.toml");
    play(argv[1], argv[2]);
} catch (const std::exception &error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
}
