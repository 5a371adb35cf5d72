/* Loads the library, uses its threads and unloads it, again and again. Then it forks with the threads running.
 * Its arguments are the library's path and the number of rounds. */
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "maniple.h"

#define EXPECT(condition)                                          \
    if (!(condition)) {                                            \
        fprintf(stderr, "line %d: %s\n", __LINE__, #condition); \
        exit(1);                                                   \
    }
#define CALL(name, ...) (__extension__(__typeof__(&name)) dlsym(library, #name))(__VA_ARGS__)
#define OK(...) EXPECT(CALL(__VA_ARGS__) == MANIPLE_OK)

/* Enough for every kind of work to go to the pool. */
enum { UNITS = 70000, HITS = 9000, WORKERS = 3 };

static const char *path;
static void *library;
static pthread_t caller;

/* A joined thread can stay listed for a moment. */
static bool has_threads(int expected) {
    for (int attempt = 0; attempt < 2000; attempt++, usleep(1000)) {
        int count = 0;
        DIR *tasks = opendir("/proc/self/task");
        for (struct dirent *task; (task = readdir(tasks));) count += task->d_name[0] != '.';
        closedir(tasks);
        if (count == expected) return true;
    }
    return false;
}

static int32_t on_the_callers_thread(ManipleWorld *world, const ManipleEvent *event, void *count) {
    (void)world, (void)event;
    ++*(int *)count;
    return pthread_equal(pthread_self(), caller) ? 0 : -1;
}

static int32_t in_the_pool(const ManipleChunk *chunk, void *user) {
    (void)chunk, (void)user;
    return !pthread_equal(pthread_self(), caller) && CALL(maniple_stop_threads, ) == MANIPLE_ERROR_WORLD_BUSY ? 0 : -1;
}

static void discard(uint64_t client, const uint8_t *bytes, size_t count, void *user) {
    (void)client, (void)bytes, (void)count, (void)user;
}

/* All else that can use threads. None of it may start any but the library's. */
static void save_serve_and_replay(ManipleWorld *world, ManipleRules *rules) {
    ManipleServer *server;
    ManipleClient *client;
    ManipleReplay *replay;
    ManiplePlayback playback;
    const uint8_t *bytes;
    size_t count;
    OK(maniple_index_positions, world);
    OK(maniple_patch, world, rules, NULL, NULL, 0);
    OK(maniple_server_new, NULL, &server);
    OK(maniple_client_new, rules, &client);
    OK(maniple_server_connect, server, 1);
    OK(maniple_server_set_interest, server, 1, &(ManipleInterest){.size = sizeof(ManipleInterest), .region = MANIPLE_REGION_EVERYWHERE});
    OK(maniple_client_send, client, &bytes, &count);
    OK(maniple_server_receive, server, world, 1, bytes, count);
    OK(maniple_server_send, server, world, discard, NULL);
    OK(maniple_client_free, client);
    OK(maniple_server_free, server);
    OK(maniple_start_recording, world);
    OK(maniple_finish_recording, world, &replay);
    OK(maniple_replay_play, replay, &playback, sizeof playback, NULL);
    CALL(maniple_replay_free, replay);
}

static uint64_t play(size_t units, bool does_all) {
    static uint64_t crowd[UNITS];
    static ManipleHit hits[HITS];
    ManipleRules *rules;
    ManipleWorld *world;
    uint64_t listener, hash;
    size_t done;
    int heard = 0;
    caller = pthread_self();
    EXPECT(CALL(maniple_rules_from_text, "bad", false, &rules) == MANIPLE_ERROR_DEFINITION && *CALL(maniple_last_error, ));
    OK(maniple_rules_from_text, "attributes.health = {}\n damage.blow.health = 'health'\n"
                                "templates.unit = { attributes.health = 9, position = true }", false, &rules);
    OK(maniple_world_new, rules, &world);
    OK(maniple_spawn_many, world, &(ManipleRequest){.size = sizeof(ManipleRequest), .kind = MANIPLE_REQUEST_SPAWN, .id = 1}, units, crowd);
    for (int place = 0; place < HITS; place++) hits[place] = (ManipleHit){.target = crowd[place], .definition = 1, .amount = 1};
    /* A tick runs in the pool as a whole, unless it has a callback. */
    for (int tick = 0; tick < 2; tick++) {
        OK(maniple_queue_hits, world, hits, HITS, sizeof *hits, &done);
        OK(maniple_tick, world, 1);
        OK(maniple_listen, world, 1ull << MANIPLE_EVENT_DAMAGE_APPLIED, false, on_the_callers_thread, &heard, &listener);
    }
    EXPECT(heard == HITS);
    OK(maniple_calculate, world, &(ManiplePass){.size = sizeof(ManiplePass)}, in_the_pool, NULL, NULL);
    if (does_all) save_serve_and_replay(world, rules);
    OK(maniple_state_hash, world, &hash);
    OK(maniple_world_free, world);
    CALL(maniple_rules_free, rules);
    return hash;
}

static void load(void) {
    EXPECT((library = dlopen(path, RTLD_NOW)));
    OK(maniple_set_threads, WORKERS);
}

static void unload(void) {
    OK(maniple_stop_threads, );
    EXPECT(has_threads(1) && dlclose(library) == 0);
    EXPECT(dlopen(path, RTLD_NOW | RTLD_NOLOAD) == NULL);
}

static pthread_key_t next_key(void) {
    pthread_key_t key;
    EXPECT(pthread_key_create(&key, NULL) == 0 && pthread_key_delete(key) == 0);
    return key;
}

int main(int argc, char **argv) {
    EXPECT(argc == 3);
    path = argv[1];
    int rounds = atoi(argv[2]);
    pthread_key_t key = next_key();
    uint64_t hash = 0;
    for (int round = 0; round < rounds; round++) {
        load();
        uint64_t own = play(HITS, false);
        EXPECT(has_threads(1 + WORKERS) && (round == 0 || own == hash));
        hash = own;
        unload();
    }
    EXPECT(next_key() == key);

    load();
    play(UNITS, true);
    EXPECT(has_threads(1 + WORKERS));
    pid_t child = fork();
    if (child == 0) {
        alarm(120);
        bool agrees = play(HITS, false) == hash;
        /* The parent's pool is lost to the child, so this leaves by a way that reports no leak. */
        execlp(agrees ? "true" : "false", "verdict", (char *)NULL);
        _exit(1);
    }
    int status;
    EXPECT(waitpid(child, &status, 0) == child && status == 0);
    unload();
    printf("The library was loaded and unloaded %d times, and survived a fork\n", rounds + 1);
}
