/* The C host of compare.py. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "maniple.h"

/* Pages that a smaller workload never touches cost nothing. */
enum { MOST_HITS = 2000000, MOST_EVENTS = 2 * MOST_HITS };

static void check(int32_t status) {
    if (status != MANIPLE_OK) {
        fprintf(stderr, "error %" PRId32 ": %s\n", status, maniple_last_error());
        exit(1);
    }
}

static int64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

static void change(ManipleWorld *world, uint64_t unit, uint32_t kind, const char *name, float value) {
    ManipleRequest request;
    check(maniple_request(&request, sizeof request, kind));
    check(maniple_id(world, kind == MANIPLE_REQUEST_CHANGE_TAG ? MANIPLE_NAME_TAG : MANIPLE_NAME_ATTRIBUTE, name, &request.id));
    request.target = unit;
    request.op = MANIPLE_OP_SET;
    request.value = value;
    request.count = (int64_t)value;
    check(maniple_apply(world, &request, NULL));
}

int main(int argc, char **argv) {
    ManipleWorld *world;
    ManipleHit *hits = malloc(MOST_HITS * sizeof *hits);
    ManipleEvent *events = malloc(MOST_EVENTS * sizeof *events);
    if (argc != 4 || !hits || !events) return 2;
    check(maniple_world_from_file(argv[1], &world));
    check(maniple_load_file(world, argv[2]));
    check(maniple_log_events(world, 1ull << MANIPLE_EVENT_DAMAGE_APPLIED | 1ull << MANIPLE_EVENT_REQUEST_COMPLETED, MOST_EVENTS));
    while (getchar() != EOF) {
        FILE *file = fopen(argv[3], "rb");
        if (!file) return 2;
        size_t count = fread(hits, sizeof *hits, MOST_HITS, file);
        fclose(file);
        int64_t start = now();
        check(maniple_queue_hits(world, hits, count, sizeof *hits, &count));
        check(maniple_tick(world, 16000000));
        int64_t ticked = now();
        check(maniple_drain_events(world, events, MOST_EVENTS, sizeof *events, &count));
        int64_t drained = now();

        uint64_t checksum = 0;
        for (size_t place = 0; place < count; place++) {
            const ManipleEvent *event = &events[place];
            uint32_t damage;
            memcpy(&damage, &event->damage, sizeof damage);
            checksum += (place + 1) * (event->entity + 3 * event->source + event->request + event->kind + damage + event->status);
            if (event->killed) {
                change(world, event->entity, MANIPLE_REQUEST_CHANGE_ATTRIBUTE, "health", 11250);
                change(world, event->entity, MANIPLE_REQUEST_CHANGE_ATTRIBUTE, "shield", 3750);
                change(world, event->entity, MANIPLE_REQUEST_CHANGE_TAG, "State.Dead", -1);
            }
        }
        printf("%" PRId64 " %" PRId64 " %" PRIu64 "\n", ticked - start, drained - ticked, checksum);
        fflush(stdout);
    }
    uint64_t hash;
    check(maniple_state_hash(world, &hash));
    printf("%016" PRIx64 "\n", hash);
    free(hits);
    free(events);
    return maniple_world_free(world);
}
