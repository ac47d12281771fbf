/* A peer on shm:// that does not keep to the rules. */
#include "link/shm.h"
#include "link_end.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

static struct end client, server;

/* A client worked by hand. */
static struct {
    int socket;
    weir_shm_offer offer;
    weir_shm_rings *rings;
} rogue;

static void ring_bell(void)
{
    send(rogue.socket, "!", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
}

static void get_offer(void)
{
    rogue.socket = connect_plainly("socket");
    ck_assert_int_gt(write(rogue.socket, WEIR_SHM_GREETING, sizeof WEIR_SHM_GREETING), 0);
    RUN_UNTIL(recv(rogue.socket, &rogue.offer, sizeof rogue.offer, MSG_DONTWAIT) > 0);
    assert_ok(weir_shm_rings_open(&rogue.rings, getpid(), rogue.offer.descriptor));
}

static void connect_rogue(void)
{
    get_offer();
    ring_bell();
    server.link = take_accepted();
    start_end(&server);
}

static void disconnect_rogue(void)
{
    close(rogue.socket);
    weir_shm_rings_unmap(rogue.rings);
}

static void assert_found_corrupt(void)
{
    RUN_UNTIL(server.closed);
    assert_contains(server.error->message, "corrupted");
    disconnect_rogue();
    clean_up(NULL, &server);
}

static const uint64_t impossible[] = {3, 4 + WEIR_RING_BYTES + 1, UINT64_MAX, (uint64_t)1 << 32};

TEST_EACH(an_impossible_write_position_ends_the_link, WEIR_COUNT(impossible))
{
    enter_scratch();
    listen_as(SHM);
    connect_rogue();
    rogue.rings->to_server.written = 4;
    ring_bell();
    RUN_UNTIL(server.input.size == 4);

    rogue.rings->to_server.written = impossible[round];
    ring_bell();
    RUN_UNTIL(server.closed);
    ck_assert_uint_eq(server.input.size, 4);
    assert_found_corrupt();
}

TEST(reading_what_was_never_written_ends_the_link)
{
    enter_scratch();
    listen_as(SHM);
    connect_rogue();
    run_for(WEIR_MS(5));
    rogue.rings->to_client.read = 10 * WEIR_RING_BYTES;
    send_pattern(&server, 0, WEIR_RING_BYTES + 1);
    assert_found_corrupt();
}

static void scribble(weir_ring *ring, unsigned *seed)
{
    uint64_t step = (uint64_t)rand_r(seed) % (WEIR_RING_BYTES / 4);
    _Atomic uint64_t *position = rand_r(seed) % 2 ? &ring->written : &ring->read;

    *position += rand_r(seed) % 16 ? step : -step;
    ring->reader_waits = (uint32_t)rand_r(seed) % 3;
    ring->writer_waits = (uint32_t)rand_r(seed) % 3;
}

TEST(random_scribbling_harms_only_that_link)
{
    struct end honest = {0};

    enter_scratch();
    connect_to(listen_as(SHM), &client, &honest);
    for (unsigned seed = 0, round_number = 0; round_number < 20; round_number++) {
        connect_rogue();
        for (int i = 0; i < 30 && !server.closed; i++) {
            scribble(rand_r(&seed) % 2 ? &rogue.rings->to_server : &rogue.rings->to_client, &seed);
            ring_bell();
            send_pattern(&server, 0, (size_t)rand_r(&seed) % 200000);
            run_for(0);
        }
        disconnect_rogue();
        RUN_UNTIL(server.closed);
        free_end(&server);
    }
    send_text(&client, "unharmed");
    RUN_UNTIL(honest.input.size == 8);
    clean_up(&client, &honest);
}

TEST(the_memory_cannot_be_shrunk_under_its_reader)
{
    enter_scratch();
    listen_as(SHM);
    get_offer();
    ck_assert(ftruncate(rogue.offer.descriptor, 0) == -1 && errno == EPERM);

    disconnect_rogue(); /* in mid-handshake */
    RUN_UNTIL(weir_clock_pending_timers(loop) == 0);
    ck_assert_uint_eq(accepted_count, 0);
    clean_up(NULL, NULL);
}

static void make_offer(void *offer, weir_link *link)
{
    weir_buffer bytes = {0};

    server.link = link;
    start_end(&server);
    weir_buffer_append(&bytes, offer, sizeof(weir_shm_offer));
    weir_link_send(link, &bytes);
    weir_buffer_free(&bytes);
}

TEST(a_client_refuses_memory_that_could_shrink)
{
    weir_shm_offer offer = {WEIR_SHM_GREETING, memfd_create("unsealed", 0)};

    enter_scratch();
    ck_assert_int_eq(ftruncate(offer.descriptor, sizeof(weir_shm_rings)), 0);
    assert_ok(weir_listen(loop, "ipc://socket", make_offer, &offer, &listener));
    assert_cannot_dial("shm://socket", WEIR_FAILED_PRECONDITION, "not sealed");
    clean_up(NULL, &server);
}

TEST(a_shm_client_of_an_ipc_server_says_so)
{
    weir_shm_offer offer = {"something else"};

    enter_scratch();
    assert_ok(weir_listen(loop, "ipc://socket", make_offer, &offer, &listener));
    assert_cannot_dial("shm://socket", WEIR_FAILED_PRECONDITION, "try ipc://");
    clean_up(NULL, &server);
}

TEST(an_ipc_client_of_a_shm_server_is_turned_away)
{
    enter_scratch();
    listen_as(SHM);
    dial(&client, "ipc://socket");
    start_end(&client);
    send_text(&client, "something other than the greeting");
    RUN_UNTIL(client.closed);
    ck_assert_uint_eq(accepted_count, 0);
    clean_up(&client, NULL);
}
